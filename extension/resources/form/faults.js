/** Repeats each fault that a refusal lists beside its field, and links the two. */
const SECTIONS = { citations: '#s3rm-evidence', relations: '#s3rm-relation' };

/** Where a fault belongs: a field, or for a whole list its section or its first field. */
function placeOf( form, { field, list, row } ) {
	if ( field === 'citations' || field === 'relations' ) {
		return form.querySelector( SECTIONS[ field ] ) ||
			form.querySelector( field === 'citations' ? 'div.s3rm-input-citation' : 'div.s3rm-input-relation' );
	}
	const section = SECTIONS[ list ] && form.querySelector( SECTIONS[ list ] );
	const scope = section ? section.querySelectorAll( '.multipleTemplateInstance' )[ row ] : form;
	return scope && scope.querySelector( field === 'summary' ? '.s3rm-summary, div.s3rm-input-summary' : 'div.s3rm-input-' + CSS.escape( field ) );
}

module.exports = function showFaults( form, refusal ) {
	refusal.querySelectorAll( 'li[data-field]' ).forEach( ( fault, number ) => {
		const place = placeOf( form, fault.dataset );
		if ( !place ) {
			return;
		}
		const id = 's3rm-fault-' + number;
		const $note = $( '<div>' ).addClass( 's3rm-fault' ).attr( 'id', id ).text( fault.lastChild.textContent );
		const $control = $( place ).find( 'input, select, textarea, .multipleTemplateAdder a' ).filter( ':visible' ).first();
		if ( place.id ) {
			$note.prependTo( place );
		} else {
			$note.appendTo( place );
			$control.attr( { 'aria-invalid': 'true', 'aria-describedby': ( index, others ) => others ? `${ others } ${ id }` : id } );
		}
		$( fault ).wrapInner( $( '<a>' ).attr( 'href', '#' + id ) ).on( 'click', 'a', ( event ) => {
			event.preventDefault();
			$control.trigger( 'focus' );
			$note[ 0 ].scrollIntoView( { block: 'center' } );
		} );
	} );
	refusal.focus();
};
