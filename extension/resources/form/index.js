/** Conveniences for both forms. Every form also works without them. */
const { suggestWhileWriting, completeLessonIds } = require( './suggestions.js' );
const offerHashing = require( './hashing.js' );
const offerAttaching = require( './attaching.js' );

/** Ties each label and hint to its control; Page Forms renames the controls of a row that it adds. */
function connectLabels( root ) {
	for ( const field of root.querySelectorAll( 'div.s3rm-input' ) ) {
		const label = field.querySelector( '.mw-label label' );
		const controls = field.querySelectorAll( 'input, select, textarea' );
		const hint = field.nextElementSibling;
		let described = controls[ 0 ];
		if ( controls.length > 1 ) {
			described = field;
			field.setAttribute( 'role', 'group' );
			field.setAttribute( 'aria-label', label.textContent );
		} else if ( label ) {
			label.htmlFor = described.id;
		}
		if ( hint && hint.matches( '.htmlform-tip' ) ) {
			described.setAttribute( 'aria-description', hint.textContent );
		}
	}
}

function guardUnsavedWork( form, refused ) {
	let unsaved = refused;
	form.addEventListener( 'input', () => {
		unsaved = true;
	} );
	form.addEventListener( 'submit', () => {
		unsaved = false;
	} );
	window.addEventListener( 'beforeunload', ( event ) => unsaved && event.preventDefault() );
}

function showRefusal( form, refusal ) {
	for ( const problem of refusal.querySelectorAll( '[data-field]' ) ) {
		const field = form.querySelector( 'div.s3rm-input-' + CSS.escape( problem.dataset.field ) );
		if ( field ) {
			field.querySelector( 'input, select, textarea' ).setAttribute( 'aria-invalid', 'true' );
		}
	}
	refusal.focus();
}

/** Page Forms gives its buttons positive tab positions, which would put them ahead of every field. */
function tabInReadingOrder( form ) {
	for ( const element of form.querySelectorAll( '[tabindex]' ) ) {
		element.tabIndex = Math.min( element.tabIndex, 0 );
	}
}

$( () => {
	const form = document.querySelector( '#s3rm-form, #pfForm' );
	if ( !form ) {
		return;
	}
	const control = ( name ) => form.querySelector( `input.s3rm-input-${ name }, textarea.s3rm-input-${ name }` );
	const refusal = form.querySelector( '.s3rm-refusal' );
	connectLabels( form );
	tabInReadingOrder( form );
	mw.hook( 'pf.addTemplateInstance' ).add( ( $row ) => {
		connectLabels( $row[ 0 ] );
		tabInReadingOrder( form );
	} );
	guardUnsavedWork( form, !!refusal );
	completeLessonIds( form );
	offerAttaching( form );
	if ( control( 'id' ) ) {
		suggestWhileWriting( control( 'title' ), control( 'reusable_lesson' ), control( 'id' ) );
	}
	if ( control( 'source_sha256' ) ) {
		offerHashing( control( 'source_sha256' ), control( 'source_identity' ) );
	}
	if ( refusal ) {
		showRefusal( form, refusal );
	} else if ( control( 'id' ) && document.activeElement === document.body ) {
		control( 'title' ).focus();
	}
	form.classList.add( 's3rm-ready' );
} );
