<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

use MediaWiki\MediaWikiServices as Services;

return [
	'S3RM.AdapterRanking' => static fn ( Services $s ) => new Search\AdapterRanking(
		$s->getHttpRequestFactory(), $s->getMainConfig()->get( 'S3RMAdapterUrl' ), $s->get( 'S3RM.Proof' )
	),
	'S3RM.Catalog' => static fn ( Services $s ) => new Storage\Catalog(
		$s->getConnectionProvider(), $s->get( 'S3RM.LabMechanisms' )
	),
	'S3RM.ChangeFeed' => static fn ( Services $s ) => new Api\ChangeFeed(
		$s->get( 'S3RM.ChangeLog' ), $s->get( 'S3RM.LessonStore' ), $s->get( 'S3RM.SourceStore' )
	),
	'S3RM.ChangeLog' => static fn ( Services $s ) => new Storage\ChangeLog(
		$s->getConnectionProvider(), $s->getMainConfig()->get( 'S3RMChangeMarkerFile' )
	),
	'S3RM.Chronicle' => static fn ( Services $s ) => new Storage\Chronicle(
		$s->get( 'S3RM.Revisions' ), $s->getObjectCacheFactory()->getLocalClusterInstance()
	),
	'S3RM.DerivedTables' => static fn ( Services $s ) => new Storage\DerivedTables(
		$s->getDBLoadBalancer()->getMaintenanceConnectionRef( DB_PRIMARY ),
		$s->get( 'S3RM.LessonTables' ),
		$s->get( 'S3RM.Projector' ),
		$s->get( 'S3RM.Losses' )
	),
	'S3RM.DoubtTable' => static fn ( Services $s ) => new Storage\DoubtTable(
		$s->getConnectionProvider(), $s->get( 'S3RM.LessonTables' )
	),
	'S3RM.Duplicates' => static fn ( Services $s ) => new Review\Duplicates(
		$s->get( 'S3RM.AdapterRanking' ),
		$s->getObjectCacheFactory()->getLocalClusterInstance(),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Catalog' ),
		$s->get( 'S3RM.ReviewQueue' )
	),
	'S3RM.Editor' => static fn ( Services $s ) => new Ui\Editor(
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Revisions' ),
		$s->getContentLanguage(),
		$s->get( 'S3RM.Catalog' ),
		new Gate\DraftReview(
			$s->get( 'S3RM.SaveGate' ),
			$s->get( 'S3RM.KeptSources' ),
			new Packs\PackHooks( $s->get( 'S3RM.PackStore' ), $s->get( 'S3RM.Revisions' ) )
		),
		new Gate\LessonLock( $s->getConnectionProvider() ),
		$s->getMainObjectStash()
	),
	'S3RM.Finder' => static fn ( Services $s ) => new Search\Finder(
		$s->get( 'S3RM.AdapterRanking' ),
		$s->get( 'S3RM.Catalog' ),
		$s->get( 'S3RM.LessonStore' )
	),
	'S3RM.HistoryLog' => static fn ( Services $s ) => new Storage\HistoryLog( $s->getConnectionProvider() ),
	'S3RM.HistoryWalk' => static fn ( Services $s ) => new Storage\HistoryWalk(
		$s->get( 'S3RM.Revisions' ), new Signing\Seal( $s->get( 'S3RM.Keys' ) )
	),
	'S3RM.KeptSources' => static fn ( Services $s ) => new Sources\StagingSources( $s->get( 'S3RM.SourceStore' ) ),
	'S3RM.Keys' => static fn ( Services $s ) => new Signing\Keys(
		$s->getMainConfig()->get( 'S3RMRevisionKey' ), $s->getMainConfig()->get( 'S3RMRetiredRevisionKeys' )
	),
	'S3RM.LabMechanisms' => static fn ( Services $s ) => new Storage\LabMechanisms(
		$s->getConnectionProvider(), $s->get( 'S3RM.Revisions' )
	),
	'S3RM.Ledger' => static fn ( Services $s ) => new Exchange\Ledger(
		$s->getConnectionProvider(), $s->getRevisionStore()
	),
	'S3RM.LessonStore' => static fn ( Services $s ) => new Storage\LessonStore(
		$s->getConnectionProvider(),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.HistoryWalk' ),
		$s->get( 'S3RM.TrustTables' )
	),
	'S3RM.LessonTables' => static fn ( Services $s ) => new Storage\LessonTables( $s->getConnectionProvider() ),
	'S3RM.LineImport' => static fn ( Services $s ) => new Exchange\LineImport(
		$s->get( 'S3RM.OperatorImport' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.SourceStore' )
	),
	'S3RM.Losses' => static fn ( Services $s ) => new Storage\Losses(
		$s->getConnectionProvider(), $s->get( 'S3RM.HistoryLog' )
	),
	'S3RM.NamedTokens' => static fn ( Services $s ) => new Storage\NamedTokens(
		$s->getConnectionProvider(), $s->get( 'S3RM.ChangeLog' )
	),
	'S3RM.OperationLog' => static fn ( Services $s ) => new Storage\OperationLog( $s->getConnectionProvider() ),
	'S3RM.OperationRunner' => static fn ( Services $s ) => new Gate\OperationRunner(
		new Gate\LessonLock( $s->getConnectionProvider() ),
		$s->get( 'S3RM.OperationLog' ),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.PageSaver' ),
		$s->get( 'S3RM.SaveIntent' ),
		$s->get( 'S3RM.KeptSources' )
	),
	'S3RM.OperatorImport' => static fn ( Services $s ) => new Gate\OperatorImport(
		$s->get( 'S3RM.SaveIntent' ), $s->get( 'S3RM.SaveGate' ), $s->get( 'S3RM.PageSaver' )
	),
	'S3RM.PackStore' => static fn ( Services $s ) => new Packs\PackStore(
		$s->getConnectionProvider(), $s->get( 'S3RM.Revisions' )
	),
	'S3RM.PageSaver' => static fn ( Services $s ) => new Gate\PageSaver( $s->getWikiPageFactory() ),
	'S3RM.PersonalEdit' => static fn ( Services $s ) => new Gate\PersonalEdit(
		$s->get( 'S3RM.SaveIntent' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.KeptSources' )
	),
	'S3RM.Projector' => static fn ( Services $s ) => new Storage\Projector(
		$s->getConnectionProvider(),
		$s->getHookContainer(),
		$s->get( 'S3RM.Revisions' ),
		$s->get( 'S3RM.HistoryWalk' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.LessonTables' ),
		$s->get( 'S3RM.OperationLog' ),
		$s->get( 'S3RM.ChangeLog' ),
		$s->get( 'S3RM.Losses' ),
		$s->get( 'S3RM.TrustTables' ),
		$s->get( 'S3RM.DoubtTable' )
	),
	'S3RM.Proof' => static fn ( Services $s ) => new Signing\Proof( $s->get( 'S3RM.Keys' ) ),
	'S3RM.ReviewQueue' => static fn ( Services $s ) => new Storage\ReviewQueue( $s->getConnectionProvider() ),
	'S3RM.Revisions' => static fn ( Services $s ) => new Storage\Revisions(
		$s->getConnectionProvider(), $s->getRevisionStore()
	),
	'S3RM.SaveGate' => static fn ( Services $s ) => new Gate\SaveGate(
		$s->get( 'S3RM.SaveIntent' ),
		$s->get( 'S3RM.Keys' ),
		$s->get( 'S3RM.LessonStore' ),
		$s->get( 'S3RM.Revisions' ),
		$s->getUserGroupManager(),
		$s->getPermissionManager(),
		$s->getHookContainer(),
		$s->get( 'S3RM.KeptSources' )
	),
	'S3RM.SaveIntent' => static fn () => new Gate\SaveIntent(),
	'S3RM.SourceChanges' => static fn ( Services $s ) => new Sources\SourceChanges(
		$s->get( 'S3RM.KeptSources' ), $s->get( 'S3RM.TrustTables' ), $s->get( 'S3RM.Projector' )
	),
	'S3RM.SourceStore' => static fn ( Services $s ) => new Sources\SourceStore(
		$s->getRepoGroup()->getLocalRepo(),
		$s->getUrlUtils(),
		$s->getTempFSFileFactory(),
		$s->getObjectCacheFactory()->getLocalClusterInstance()
	),
	'S3RM.TrustTables' => static fn ( Services $s ) => new Storage\TrustTables(
		$s->getConnectionProvider(),
		$s->get( 'S3RM.LessonTables' ),
		$s->get( 'S3RM.HistoryWalk' ),
		$s->get( 'S3RM.KeptSources' ),
		$s->get( 'S3RM.DoubtTable' )
	),
];
