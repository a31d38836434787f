<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Maintenance\Maintenance;

final class RebuildDerived extends Maintenance {

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Remakes the derived tables from pages and revisions. The wiki can stay in use.' );
	}

	public function execute(): void {
		$count = $this->getServiceContainer()->get( 'S3RM.DerivedTables' )->refill();
		$this->output( "Rebuilt the rows of $count Lessons.\n" );
	}
}

return RebuildDerived::class;
