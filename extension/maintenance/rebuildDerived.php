<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Maintenance\Maintenance;
use S3ResearchMemory\Storage\LongRun;
use S3ResearchMemory\Storage\WriteLock;

final class RebuildDerived extends Maintenance {

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Remakes the derived tables from pages and revisions. The wiki can stay in use.' );
	}

	public function execute(): void {
		$services = $this->getServiceContainer();
		$ids = $services->get( 'S3RM.LessonTables' )->everyId();
		foreach ( $ids as $id ) {
			WriteLock::during( static fn () => $services->get( 'S3RM.Projector' )->rebuild( $id ) );
			LongRun::releaseMemory();
		}
		$this->output( 'Rebuilt the rows of ' . count( $ids ) . " Lessons.\n" );
	}
}

return RebuildDerived::class;
