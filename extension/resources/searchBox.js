/** Fills the suggestions of Vector's search box with Lessons. */
mw.config.set( 'wgVectorSearchClient', {
	fetchByTitle( query ) {
		const controller = new AbortController();
		const address = mw.util.wikiScript( 'rest' ) + '/s3rm/v1/suggestions?' + new URLSearchParams( { complete: query } );
		const suggestion = ( { id, title } ) => ( {
			value: id, label: title, title: 'Lesson:' + id, description: id, url: mw.util.getUrl( 'Lesson:' + id )
		} );
		return {
			abort: () => controller.abort(),
			fetch: fetch( address, { signal: controller.signal } )
				.then( ( response ) => response.json() )
				.then( ( answer ) => ( { query, results: answer.lessons.map( suggestion ) } ) )
		};
	}
} );
