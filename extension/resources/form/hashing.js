/** A browser hashes a file in one piece, so it has to fit in memory. */
const LARGEST_FILE = 1024 * 1024 * 1024;

function sha256( file ) {
	// Browsers offer crypto.subtle only over HTTPS and on localhost.
	if ( !window.crypto.subtle || file.size > LARGEST_FILE ) {
		return Promise.reject();
	}
	return file.arrayBuffer()
		.then( ( bytes ) => crypto.subtle.digest( 'SHA-256', bytes ) )
		.then( ( hash ) => Array.from( new Uint8Array( hash ), ( byte ) => byte.toString( 16 ).padStart( 2, '0' ) ).join( '' ) );
}

/** Adds a file chooser that fills in the hash. It has no name, so the file is never sent. */
module.exports = function offerHashing( hash, identity ) {
	const chooser = Object.assign( document.createElement( 'input' ), { type: 'file', id: 's3rm-file' } );
	const $status = $( '<div>' ).addClass( 'htmlform-tip' ).attr( 'role', 'status' ).text( mw.msg( 's3rm-file-hint' ) );
	$( hash ).closest( 'div.s3rm-input' ).before(
		$( '<div>' ).addClass( 's3rm-input' ).append(
			$( '<div>' ).addClass( 'mw-label' ).append(
				$( '<label>' ).attr( 'for', chooser.id ).text( mw.msg( 's3rm-file' ) )
			),
			chooser
		),
		$status
	);
	let lastName = '';
	chooser.addEventListener( 'change', () => {
		const file = chooser.files[ 0 ];
		if ( !file ) {
			return;
		}
		hash.value = '';
		if ( identity.value === lastName || identity.value === '' ) {
			identity.value = lastName = file.name;
		}
		sha256( file ).then( ( digest ) => {
			if ( chooser.files[ 0 ] === file ) {
				hash.value = digest;
				$status.text( mw.msg( 's3rm-file-hint' ) );
			}
		}, () => $status.text( mw.msg( 's3rm-file-unhashed' ) ) );
	} );
};
