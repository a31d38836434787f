/** Lets a piece of evidence bring its file. Nothing is sent before Save, as a kept file is public. */
const MOST_BYTES = mw.config.get( 's3rmMostSourceBytes' );

let choosers = 0;

/** @return {Promise<string>} The kept file's address; it is rejected with the reason, as text */
function keep( file ) {
	if ( !file.size || file.size > MOST_BYTES ) {
		return Promise.reject( mw.msg( 's3rm-problem-source-size', file.name, MOST_BYTES / 1024 / 1024 ) );
	}
	const request = { action: 's3rm-keep', file, errorformat: 'plaintext', uselang: mw.config.get( 'wgUserLanguage' ), formatversion: 2 };
	return Promise.resolve( new mw.Api().postWithEditToken( request, { contentType: 'multipart/form-data', timeout: 0 } ).then(
		( answer ) => answer[ 's3rm-keep' ].url,
		( code, answer ) => $.Deferred().reject( answer && answer.errors ? answer.errors[ 0 ].text : mw.msg( 's3rm-attach-failed' ) )
	) );
}

/** The chooser has no name: the form itself carries only the address, which outlasts a refusal. */
function addChooser( url ) {
	const chooser = Object.assign( document.createElement( 'input' ), { type: 'file', id: 's3rm-attach-' + ++choosers } );
	const $status = $( '<div>' ).addClass( 'htmlform-tip' ).attr( 'role', 'status' ).text( mw.msg( 's3rm-attach-hint' ) );
	$( url ).closest( 'div.s3rm-input' ).after( $( '<div>' ).addClass( 's3rm-input s3rm-attach' ).append(
		$( '<div>' ).addClass( 'mw-label' ).append( $( '<label>' ).attr( 'for', chooser.id ).text( mw.msg( 's3rm-attach' ) ) ),
		chooser,
		$status
	) );
	chooser.addEventListener( 'change', () => {
		const citation = url.closest( '.s3rm-entry, form' ).querySelector( 'textarea.s3rm-input-citation' );
		citation.value = citation.value || ( chooser.files.length ? chooser.files[ 0 ].name : '' );
		$status.removeClass( 's3rm-attach-error' ).text( mw.msg( 's3rm-attach-hint' ) );
	} );
}

function send( chooser ) {
	const $status = $( chooser ).next().removeClass( 's3rm-attach-error' ).text( mw.msg( 's3rm-attach-sending' ) );
	return keep( chooser.files[ 0 ] ).then( ( address ) => {
		$( chooser ).parent().prev().find( 'input.s3rm-input-url' ).val( address );
		chooser.value = '';
		$status.text( mw.msg( 's3rm-attach-hint' ) );
	}, ( reason ) => {
		$status.addClass( 's3rm-attach-error' ).text( reason );
		chooser.focus();
		return Promise.reject( reason );
	} );
}

module.exports = function offerAttaching( form ) {
	if ( !MOST_BYTES ) {
		return;
	}
	const addChoosers = ( $root ) => $root.find( 'input.s3rm-input-url' ).not( '.multipleTemplateStarter *' ).get()
		.filter( ( url ) => !$( url ).closest( 'div.s3rm-input' ).next().is( '.s3rm-attach' ) )
		.forEach( addChooser );
	addChoosers( $( form ) );
	mw.hook( 'pf.addTemplateInstance' ).add( addChoosers );
	let sending = false;
	// In the capture phase, ahead of whatever takes the form for sent.
	window.addEventListener( 'submit', ( event ) => {
		const chosen = Array.from( form.querySelectorAll( '.s3rm-attach input' ) ).filter( ( chooser ) => chooser.files.length );
		if ( event.target !== form || !chosen.length ) {
			return;
		}
		event.preventDefault();
		event.stopPropagation();
		if ( !sending ) {
			sending = true;
			chosen.reduce( ( earlier, chooser ) => earlier.then( () => send( chooser ) ), Promise.resolve() )
				.then( () => form.requestSubmit( event.submitter ), mw.log.warn )
				.then( () => {
					sending = false;
				} );
		}
	}, true );
};
