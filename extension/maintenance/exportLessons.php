<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\MainConfigNames;
use MediaWiki\Maintenance\Maintenance;
use S3ResearchMemory\Api\ChangeFeed;
use S3ResearchMemory\Cite\Citation;
use S3ResearchMemory\Exchange\EveryLesson;
use S3ResearchMemory\Exchange\JsonLines;

final class ExportLessons extends Maintenance {

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( "Prints the feed's record of each Lesson, with its citations, as JSON Lines." );
		$this->addOption( 'ledger', 'Print every revision as a hash-chained event instead' );
	}

	public function execute(): void {
		$ledger = $this->getServiceContainer()->get( 'S3RM.Ledger' );
		foreach ( $this->hasOption( 'ledger' ) ? $ledger->events() : $this->records() as $record ) {
			JsonLines::print( $record );
		}
	}

	private function records(): iterable {
		foreach ( EveryLesson::in( $this->getServiceContainer()->get( 'S3RM.LessonStore' ) ) as $stored ) {
			$record = ChangeFeed::record( $stored );
			if ( $stored->lesson ) {
				$readings = $this->getServiceContainer()->get( 'S3RM.TrustTables' )->storedReadings( $stored->id );
				$record['lesson']['verifications'] = ( $readings?->writtenInto( $stored->lesson ) ?? $stored->lesson )
					->verifications;
				$citation = new Citation( $stored, $this->getConfig()->get( MainConfigNames::Sitename ) );
				$record += [ 'url' => $citation->url, 'bibtex' => $citation->bibtex(), 'csl' => $citation->csl() ];
			}
			yield $record;
		}
	}
}

return ExportLessons::class;
