<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Deferred\SearchUpdate;
use MediaWiki\Maintenance\Maintenance;
use S3ResearchMemory\Storage\LongRun;
use S3ResearchMemory\Storage\WriteLock;
use Wikimedia\Rdbms\IDBAccessObject;

/** Does what refreshLinks and rebuildtextindex do, but under the write lock, one page at a time. */
final class RefreshPages extends Maintenance {

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( "Remakes each page's links, properties, search entry and rendering." );
	}

	public function execute(): void {
		$ids = $this->getPrimaryDB()->newSelectQueryBuilder()->select( 'page_id' )->from( 'page' )
			->caller( __METHOD__ )->fetchFieldValues();
		foreach ( $ids as $id ) {
			WriteLock::during( fn () => $this->refresh( (int)$id ) );
			LongRun::releaseMemory();
		}
		$this->output( 'Refreshed ' . count( $ids ) . " pages.\n" );
	}

	private function refresh( int $id ): void {
		$page = $this->getServiceContainer()->getWikiPageFactory()->newFromID( $id, IDBAccessObject::READ_LATEST );
		if ( $page ) {
			$page->doPurge();
			$page->doSecondaryDataUpdates( [ 'recursive' => false, 'causeAction' => 's3rm-rebuild' ] );
			DeferredUpdates::addUpdate( new SearchUpdate( $id, $page->getTitle(), $page->getContent() ) );
			DeferredUpdates::doUpdates();
		}
	}
}

return RefreshPages::class;
