/** Web servers commonly refuse addresses from 8,000 characters on. */
const LONGEST_IN_ADDRESS = 2000;
/** A visitor's whole request may hold 64 KiB. */
const MOST_VISITOR_KIB = 60;

/** Several lines also stay out of the address, and so out of histories and logs. */
function needsPost( query ) {
	return query.trim().includes( '\n' ) || String( new URLSearchParams( { query } ) ).length > LONGEST_IN_ADDRESS;
}

/** Whether the wiki would take the query. If not, says why at the box, which keeps its text. */
function fits( query, box ) {
	const bytes = new Blob( [ query.replace( /\n/g, '\r\n' ) ] ).size;
	if ( mw.config.get( 'wgUserName' ) || bytes <= MOST_VISITOR_KIB * 1024 ) {
		return true;
	}
	box.setCustomValidity( mw.msg( 's3rm-paste-too-long-visitor', MOST_VISITOR_KIB ) );
	box.reportValidity();
	box.addEventListener( 'input', () => box.setCustomValidity( '' ), { once: true } );
	return false;
}

module.exports = { needsPost, fits };
