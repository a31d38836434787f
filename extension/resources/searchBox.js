const marks = require( 'ext.s3rm.marks' );

/** Fills the suggestions of Vector's search box with Lessons. */
mw.config.set( 'wgVectorSearchClient', {
	fetchByTitle( query ) {
		const controller = new AbortController();
		const address = mw.util.wikiScript( 'rest' ) + '/s3rm/v1/suggestions?' + new URLSearchParams( { complete: query } );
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
