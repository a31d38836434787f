const marks = require( 'ext.s3rm.marks' );
const pastes = require( 'ext.s3rm.pastes' );

const LONGEST_COMPLETED = 300;

/** Fills the suggestions of Vector's search box with Lessons. */
mw.config.set( 'wgVectorSearchClient', {
	fetchByTitle( query ) {
		const controller = new AbortController();
		const complete = query.slice( 0, LONGEST_COMPLETED );
		const address = mw.util.wikiScript( 'rest' ) + '/s3rm/v1/suggestions?' + new URLSearchParams( { complete } );
		const suggestion = ( { id, title, warnings } ) => ( {
			value: id,
			label: title,
			title: 'Lesson:' + id,
			description: marks.prefixed( warnings, id ),
			url: mw.util.getUrl( 'Lesson:' + id )
		} );
		return {
			abort: () => controller.abort(),
			fetch: fetch( address, { signal: controller.signal } )
				.then( ( response ) => response.json() )
				.then( ( answer ) => ( { query, results: answer.lessons.map( suggestion ) } ) )
		};
	}
} );

/** The header's box joins the lines of a paste, and its form can only make an address. */
let pasted = '';
const unspaced = ( text ) => text.replace( /\s/g, '' );
document.addEventListener( 'paste', ( event ) => {
	if ( event.target.name === 'search' ) {
		pasted = event.clipboardData.getData( 'text' );
	}
}, true );
document.addEventListener( 'submit', ( event ) => {
	const box = event.target.closest( '.vector-search-box, #p-search' ) && event.target.elements.search;
	const q = box && ( unspaced( box.value ) === unspaced( pasted ) ? pasted : box.value );
	if ( !q || !pastes.needsPost( q ) ) {
		return;
	}
	event.preventDefault();
	if ( pastes.fits( q, box ) ) {
		const action = mw.util.getUrl( 'Special:Lessons', { uselang: mw.config.get( 'wgUserLanguage' ) } );
		$( '<form>' ).attr( { method: 'post', action } )
			.append( $( '<input>' ).attr( { type: 'hidden', name: 'q' } ).val( q ) )
			.appendTo( document.body )[ 0 ].submit();
	}
}, true );
