const marks = require( 'ext.s3rm.marks' );

const PAUSE_MS = 250;
/** Keeps the address short enough for any web server, in Korean too. */
const LONGEST_TEXT = 300;

/** Gives a function that asks the wiki once typing pauses, and shows only the newest answer. */
function asker( show ) {
	let newest = 0;
	return mw.util.debounce( ( query ) => {
		const turn = ++newest;
		const address = mw.util.wikiScript( 'rest' ) + '/s3rm/v1/suggestions?' + new URLSearchParams( query );
		fetch( address )
			.then( ( response ) => response.ok ? response.json() : Promise.reject( response.status ) )
			.then( ( answer ) => turn === newest && show( answer ) )
			.catch( ( error ) => mw.log.warn( 'No suggestions', error ) );
	}, PAUSE_MS );
}

function similarLessons( lessons ) {
	const links = lessons.map( ( { id, title, warnings } ) => $( '<li>' ).append(
		$( '<a>' ).attr( { href: mw.util.getUrl( 'Lesson:' + id ), target: '_blank' } ).text( title ),
		' ',
		$( '<span>' ).addClass( 's3rm-marks' ).append( marks.badges( warnings ) )
	) );
	return links.length ? [ $( '<span>' ).text( mw.msg( 's3rm-similar' ) ), $( '<ul>' ).append( links ) ] : [];
}

/** Proposes an ID and lists similar Lessons. The ID is a placeholder, so one that was typed always wins. */
function suggestWhileWriting( title, lesson, id ) {
	const $similar = $( '<div>' ).addClass( 's3rm-similar' ).attr( 'role', 'status' );
	$( id ).closest( 'fieldset, .s3rm-essentials' ).append( $similar );
	const ask = asker( ( answer ) => {
		id.placeholder = answer.id;
		$similar.empty().append( similarLessons( answer.lessons ) );
	} );
	const update = () => ask( {
		title: title.value.slice( 0, LONGEST_TEXT ),
		reusable_lesson: lesson.value.slice( 0, LONGEST_TEXT )
	} );
	title.addEventListener( 'input', update );
	lesson.addEventListener( 'input', update );
	if ( title.value ) {
		update();
	}
}

function completeLessonIds( form ) {
	const list = Object.assign( document.createElement( 'datalist' ), { id: 's3rm-lesson-ids' } );
	form.append( list );
	const isOther = ( { id } ) => 'Lesson:' + id !== mw.config.get( 'wgRelevantPageName' );
	const ask = asker( ( answer ) => list.replaceChildren(
		...answer.lessons.filter( isOther ).map( ( { id, title, warnings } ) => new Option( marks.prefixed( warnings, title ), id ) )
	) );
	for ( const type of [ 'input', 'focusin' ] ) {
		form.addEventListener( type, ( { target } ) => {
			if ( target.list === list ) {
				ask( { complete: target.value.slice( 0, LONGEST_TEXT ) } );
			}
		} );
	}
}

module.exports = { suggestWhileWriting, completeLessonIds };
