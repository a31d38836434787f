<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use MediaWiki\Revision\RevisionRecord;
use MediaWiki\User\User;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Digest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\Revisions;

/** Takes the lines of one run of the operator's import. */
final class LineImport {

	private User $importer;
	private bool $dryRun;
	private bool $restore;
	/** @var array<string,string> The content digest of what a dry run would have created */
	private array $pretended = [];
	/** @var array<string,string[]> For each target that is still absent, the new Lessons that name it */
	private array $awaited = [];
	/** @var RevisionRecord[] */
	private array $saved = [];

	public function __construct(
		private readonly OperatorImport $import,
		private readonly LessonStore $store,
		private readonly Revisions $revisions,
		private readonly SourceStore $sources
	) {
	}

	public function begin( User $importer, bool $dryRun, bool $restore ): void {
		[ $this->importer, $this->dryRun, $this->restore ] = [ $importer, $dryRun, $restore ];
	}

	/** @return array The line's report */
	public function take( string $line ): array {
		$id = '';
		try {
			$values = self::withIds( JsonLines::decode( $line ) );
			$files = $this->placeFiles( $values );
			$lesson = $this->restore
				? OperatorImport::restored( $values )
				: OperatorImport::complete( $values, OperatorImport::IMPORTER, (int)wfTimestamp() );
			$id = $lesson->id();
			$match = $this->match( $lesson );
			if ( $match ) {
				return [ 'id' => $id, 'status' => 'exists', 'match' => $match ];
			}
			$this->create( $lesson, $files );
		} catch ( Refusal $refusal ) {
			return [ 'id' => mb_substr( $id, 0, 80 ), 'status' => 'refused' ] + RefusalMessage::toolError( $refusal );
		}
		return [ 'id' => $id, 'status' => 'created' ];
	}

	/** @return RevisionRecord[] Those saved since the last call */
	public function takeSaved(): array {
		return array_splice( $this->saved, 0 );
	}

	/** @return iterable<array> A report for each relation whose target never came */
	public function missingTargets(): iterable {
		foreach ( $this->awaited as $target => $ids ) {
			foreach ( $this->store->exists( (string)$target ) ? [] : array_unique( $ids ) as $id ) {
				yield [ 'id' => $id, 'status' => 'missing_target', 'to_lesson' => (string)$target ];
			}
		}
	}

	private function create( Lesson $lesson, array $files ): void {
		// Before any file is kept: a refused Lesson must publish nothing.
		if ( $this->dryRun || $files ) {
			$this->import->check( $lesson, $this->importer, $this->restore );
		}
		if ( $this->dryRun ) {
			$this->pretended[$lesson->id()] = Digest::ofContent( $lesson );
		} else {
			foreach ( $files as [ $file, $bytes ] ) {
				$this->sources->write( $file, $bytes, $this->importer );
			}
			$this->saved[] = $this->import->save( $lesson, $this->importer, $this->restore );
		}
		unset( $this->awaited[$lesson->id()] );
		foreach ( array_column( $lesson->relations, 'to_lesson' ) as $target ) {
			if ( !isset( $this->pretended[$target] ) && !$this->store->exists( $target ) ) {
				$this->awaited[$target][] = $lesson->id();
			}
		}
	}

	/** @return string|null How the line compares with what has its ID: "same", "different" or "deleted" */
	private function match( Lesson $lesson ): ?string {
		$id = $lesson->id();
		$digest = Digest::ofContent( $lesson );
		if ( isset( $this->pretended[$id] ) ) {
			return $this->pretended[$id] === $digest ? 'same' : 'different';
		}
		if ( $this->store->exists( $id ) ) {
			return $this->anyReads( $this->revisions->history( $id ), $digest ) ? 'same' : 'different';
		}
		// A rerun must not publish again what an administrator took down.
		return !$this->restore && $this->anyReads( $this->revisions->archive( $id ), $digest ) ? 'deleted' : null;
	}

	/** @param iterable<RevisionRecord> $revisions */
	private function anyReads( iterable $revisions, string $digest ): bool {
		foreach ( $revisions as $revision ) {
			$lesson = $this->store->read( $revision, true )->lesson;
			if ( $lesson && Digest::ofContent( $lesson ) === $digest ) {
				return true;
			}
		}
		return false;
	}

	/** An ID may be {"name", "seed"}, from which the same readable ID is made each time. */
	private static function withIds( array $values ): array {
		$made = static fn ( mixed $id ) => is_string( $id['name'] ?? null ) && is_string( $id['seed'] ?? null )
			? LessonId::generate( $id['name'], $id['seed'] )
			: $id;
		$values['id'] = $made( $values['id'] ?? '' );
		foreach ( is_array( $values['relations'] ?? null ) ? $values['relations'] : [] as $index => $relation ) {
			if ( isset( $relation['to_lesson'] ) ) {
				$values['relations'][$index]['to_lesson'] = $made( $relation['to_lesson'] );
			}
		}
		return $values;
	}

	/** Evidence may bring a "file" of {"name", "text"} to keep, whose URL it then gets. */
	private function placeFiles( array &$values ): array {
		$files = [];
		foreach ( is_array( $values['citations'] ?? null ) ? $values['citations'] : [] as $index => $evidence ) {
			if ( is_string( $evidence['file']['name'] ?? null ) && is_string( $evidence['file']['text'] ?? null ) ) {
				$file = $this->sources->place( $evidence['file']['name'], $evidence['file']['text'] );
				$files[] = [ $file, $evidence['file']['text'] ];
				unset( $values['citations'][$index]['file'] );
				$values['citations'][$index]['url'] = $this->sources->url( $file );
			}
		}
		return $files;
	}
}
