<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Maintenance\Maintenance;
use S3ResearchMemory\Storage\PageRefresh;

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
			PageRefresh::run( (int)$id );
		}
		$this->output( 'Refreshed ' . count( $ids ) . " pages.\n" );
	}
}

return RefreshPages::class;
