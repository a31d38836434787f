/** Applies a filter as soon as it is picked with a pointer. Arrow keys also fire "change", so they wait for Enter. */
for ( const select of document.querySelectorAll( '.s3rm-filters select' ) ) {
	let byKeyboard = false;
	select.addEventListener( 'pointerdown', () => {
		byKeyboard = false;
	} );
	select.addEventListener( 'keydown', ( event ) => {
		byKeyboard = true;
		if ( event.key === 'Enter' ) {
			select.form.submit();
		}
	} );
	select.addEventListener( 'change', () => byKeyboard || select.form.submit() );
}
