<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use JsonException;
use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\User\User;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Storage\OperatorImport;
use S3ResearchMemory\Storage\WriteLock;

final class ImportLessons extends Maintenance {

	private const IMPORTER = 'S3RM import';

	/** @var array<string,string[]> The targets of each new Lesson's relations */
	private array $targets = [];
	/** @var array<string,true> What a dry run would have created */
	private array $pretended = [];

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Creates Lessons from JSON Lines on standard input, and reports on each line.' );
		$this->addOption( 'dry-run', 'Check everything and save nothing' );
		$this->setBatchSize( 25 );
	}

	public function execute(): void {
		$importer = WriteLock::during( static fn () => User::newSystemUser( self::IMPORTER, [ 'steal' => true ] ) );
		$batch = [];
		for ( $number = 1; ( $line = fgets( STDIN ) ) !== false; $number++ ) {
			if ( trim( $line ) !== '' ) {
				$batch[$number] = $line;
			}
			if ( count( $batch ) === $this->getBatchSize() ) {
				$this->importBatch( $batch, $importer );
				$batch = [];
			}
		}
		$this->importBatch( $batch, $importer );
		$this->reportMissingTargets();
	}

	/** Reports only after the commit, so that "created" is never said of something lost. */
	private function importBatch( array $lines, User $importer ): void {
		$reports = WriteLock::during( function () use ( $lines, $importer ): array {
			$databases = $this->getServiceContainer()->getDBLoadBalancerFactory();
			$databases->beginPrimaryChanges( __METHOD__ );
			$reports = [];
			foreach ( $lines as $number => $line ) {
				$reports[] = [ 'line' => $number ] + $this->importLine( $line, $importer );
			}
			$databases->commitPrimaryChanges( __METHOD__ );
			DeferredUpdates::doUpdates();
			return $reports;
		} );
		array_map( $this->report( ... ), $reports );
	}

	private function importLine( string $line, User $importer ): array {
		$import = $this->getServiceContainer()->get( 'S3RM.OperatorImport' );
		$id = '';
		try {
			$lesson = OperatorImport::complete( self::decode( $line ), self::IMPORTER, (int)wfTimestamp() );
			$id = $lesson->id();
			if ( $this->exists( $id ) ) {
				return [ 'id' => $id, 'status' => 'exists' ];
			}
			if ( $this->hasOption( 'dry-run' ) ) {
				$import->check( $lesson, $importer );
				$this->pretended[$id] = true;
			} else {
				$import->save( $lesson, $importer );
			}
		} catch ( Refusal $refusal ) {
			return [ 'id' => mb_substr( $id, 0, 80 ), 'status' => 'refused' ] + RefusalMessage::toolError( $refusal );
		}
		if ( $lesson->relations ) {
			$this->targets[$id] = array_unique( array_column( $lesson->relations, 'to_lesson' ) );
		}
		return [ 'id' => $id, 'status' => 'created' ];
	}

	private static function decode( string $line ): array {
		try {
			$values = json_decode( $line, true, 8, JSON_THROW_ON_ERROR );
		} catch ( JsonException ) {
			$values = null;
		}
		return is_array( $values ) ? $values : throw Refusal::of( Refusal::INVALID, 'type', 'line', 'JSON object' );
	}

	private function reportMissingTargets(): void {
		foreach ( $this->targets as $id => $targets ) {
			foreach ( $targets as $target ) {
				if ( !$this->exists( $target ) ) {
					$this->report( [ 'id' => (string)$id, 'status' => 'missing_target', 'to_lesson' => $target ] );
				}
			}
		}
	}

	private function exists( string $id ): bool {
		return isset( $this->pretended[$id] ) || $this->getServiceContainer()->get( 'S3RM.LessonStore' )->exists( $id );
	}

	private function report( array $report ): void {
		fwrite( STDOUT, json_encode( $report, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES ) . "\n" );
	}
}

return ImportLessons::class;
