/** The search form of the Lesson lists. It also works without this, for what an address can hold. */
const pastes = require( 'ext.s3rm.pastes' );

/** Applies a filter as soon as it is picked with a pointer. Arrow keys also fire "change", so they wait for Enter. */
function applyWhenPicked( select ) {
	let byKeyboard = false;
	select.addEventListener( 'pointerdown', () => {
		byKeyboard = false;
	} );
	select.addEventListener( 'keydown', ( event ) => {
		byKeyboard = true;
		if ( event.key === 'Enter' ) {
			select.form.requestSubmit();
		}
	} );
	select.addEventListener( 'change', () => byKeyboard || select.form.requestSubmit() );
}

for ( const form of document.querySelectorAll( 'form.s3rm-search' ) ) {
	const box = form.elements.q;
	form.querySelectorAll( 'select' ).forEach( applyWhenPicked );
	box.addEventListener( 'keydown', ( event ) => {
		// While Hangul is being composed, Enter only completes the syllable.
		if ( event.key === 'Enter' && !event.shiftKey && !event.isComposing ) {
			event.preventDefault();
			form.requestSubmit();
		}
	} );
	form.addEventListener( 'submit', ( event ) => {
		form.method = pastes.needsPost( box.value ) ? 'post' : 'get';
		if ( !pastes.fits( box.value, box ) ) {
			event.preventDefault();
		}
	} );
	// A page that Back brings from memory still has the choices that led away from it.
	window.addEventListener( 'pageshow', ( event ) => event.persisted && form.reset() );
	form.classList.add( 's3rm-ready' );
}
