<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

use MediaWiki\MediaWikiServices as Services;

return [
	'S3RM.Catalog' => static fn ( Services $s ) => new Search\Catalog( $s->getConnectionProvider() ),
	'S3RM.Editor' => static fn ( Services $s ) => new Forms\Editor(
		$s->get( 'S3RM.LessonStore' ), $s->get( 'S3RM.Revisions' ), $s->getContentLanguage()
	),
	'S3RM.Finder' => static fn ( Services $s ) => new Search\Finder(
		new Search\AdapterRanking( $s->getHttpRequestFactory(), $s->getMainConfig()->get( 'S3RMAdapterUrl' ) ),
		$s->get( 'S3RM.Catalog' ),
		$s->get( 'S3RM.LessonStore' )
	),
];
