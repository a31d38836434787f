/** What a warning is called, in the reader's language. */
const label = ( warning ) => mw.msg( 's3rm-flag-' + warning.replace( /_/g, '-' ) );

module.exports = {
	badges: ( warnings ) => warnings.map(
		( warning ) => $( '<span>' ).addClass( 's3rm-badge s3rm-flag-' + warning ).text( label( warning ) )
	),
	/** For places that show only text. */
	prefixed: ( warnings, text ) => warnings.length ? `⚠ ${ warnings.map( label ).join( ', ' ) } · ${ text }` : text
};
