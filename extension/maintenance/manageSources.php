<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Maintenance\Maintenance;
use S3ResearchMemory\Exchange\EveryLesson;
use S3ResearchMemory\Exchange\JsonLines;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Sources\Integrity;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Storage\WriteLock;

final class ManageSources extends Maintenance {

	private SourceStore $sources;

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Keeps, checks or hands out source files, in JSON Lines.' );
		$this->addArg( 'action', 'add (reads lines of "name" and "base64"), check or export' );
		$this->addOption( 'replace', 'With add: replace a file of the same name' );
	}

	public function execute(): void {
		$this->sources = $this->getServiceContainer()->get( 'S3RM.SourceStore' );
		$reports = match ( $this->getArg() ) {
			'add' => $this->add(),
			'check' => $this->check(),
			'export' => $this->export(),
			default => $this->fatalError( 'The action must be add, check or export.' ),
		};
		foreach ( $reports as $report ) {
			JsonLines::print( $report );
		}
	}

	private function add(): iterable {
		foreach ( JsonLines::input() as $line ) {
			try {
				[ 'name' => $name, 'base64' => $encoded ] = JsonLines::decode( $line );
				yield WriteLock::during( fn () => $this->keep( $name, base64_decode( $encoded ) ) );
			} catch ( Refusal $refusal ) {
				yield [ 'status' => 'refused' ] + RefusalMessage::toolError( $refusal );
			}
		}
	}

	private function keep( string $name, string $bytes ): array {
		$file = $this->sources->place( $name, $bytes, $this->hasOption( 'replace' ) );
		$status = $this->sources->write( $file, $bytes, OperatorImport::importer() );
		DeferredUpdates::doUpdates();
		return [
			'status' => $status,
			'path' => 'File:' . $file->getName(),
			'url' => $this->sources->url( $file ),
			'sha256' => hash( 'sha256', $bytes ),
		];
	}

	private function check(): iterable {
		foreach ( EveryLesson::in( $this->getServiceContainer()->get( 'S3RM.LessonStore' ) ) as $stored ) {
			foreach ( $stored->lesson->citations ?? [] as $evidence ) {
				$integrity = Integrity::of( $this->sources, $stored->lesson, $evidence, withBytes: false );
				if ( $integrity->path !== null ) {
					yield [ 'lesson_id' => $stored->id, 'evidence_id' => $evidence['evidence_id'] ]
						+ $integrity->toArray();
				}
			}
		}
	}

	private function export(): iterable {
		foreach ( $this->sources->all() as $file ) {
			$bytes = $this->sources->bytes( $file );
			yield [ 'name' => $file->getName(), 'base64' => $bytes === null ? null : base64_encode( $bytes ) ];
		}
	}
}

return ManageSources::class;
