<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

use MediaWiki\MediaWikiServices as Services;

return [
	'S3RM.Ledger' => static fn ( Services $s ) => new Exchange\Ledger(
		$s->getConnectionProvider(), $s->getRevisionStore()
	),
	'S3RM.LineImport' => static fn ( Services $s ) => new Exchange\LineImport(
		$s->get( 'S3RM.OperatorImport' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.SourceStore' )
	),
	'S3RM.PackStore' => static fn ( Services $s ) => new Packs\PackStore(
		$s->getConnectionProvider(), $s->get( 'S3RM.Revisions' )
	),
	'S3RM.SourceStore' => static fn ( Services $s ) => new Sources\SourceStore(
		$s->getRepoGroup()->getLocalRepo(),
		$s->getUrlUtils(),
		$s->getTempFSFileFactory(),
		$s->getObjectCacheFactory()->getLocalClusterInstance()
	),
];
