<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use Generator;
use MediaWiki\Revision\RevisionRecord;
use MediaWiki\User\User;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Digest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Rules\Stamping;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\Revisions;

/** Takes the lines of one run of the operator's import. */
final class LineImport {

	private User $importer;
	private bool $dryRun;
	private bool $restore;
	private bool $update;
	private int $shown;
	private bool $hasNotes = false;
	/** @var array<int,string> The Lesson of each note that was imported before */
	private array $idOfLine = [];
	/** @var array<string,string> The same, by the ID that the note would get today */
	private array $earlierIds = [];
	/** @var array<string,string> By ID, the content digest of an earlier line, which a later one must not undo */
	private array $met = [];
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

	/** @param int $shown How many reports are to hold the Lesson as it is saved */
	public function begin( User $importer, bool $dryRun, bool $restore, bool $update = false, int $shown = 0 ): void {
		[ $this->importer, $this->dryRun, $this->restore ] = [ $importer, $dryRun, $restore ];
		[ $this->update, $this->shown ] = [ $update, $shown ];
	}

	/**
	 * Looks at every line before any is taken, as a note may link to a later one.
	 *
	 * @param iterable<int,string> $lines By number
	 */
	public function recogniseNotes( iterable $lines, EarlierNotes $earlier ): void {
		$this->hasNotes = true;
		$ownIds = [];
		$notes = static function () use ( $lines, &$ownIds ): Generator {
			foreach ( $lines as $number => $text ) {
				try {
					$line = Line::read( $text, true );
					if ( $line->isNote ) {
						$note = Lesson::fromArray( array_intersect_key( $line->values, Schema::fields() ) );
						$ownIds[$number] = $note->id();
						yield $number => [ $note, $line->statesId ];
					}
				} catch ( Refusal ) {
					// Taking the line reports it.
					continue;
				}
			}
		};
		$this->idOfLine = $earlier->match( $notes() );
		foreach ( $this->idOfLine as $number => $id ) {
			$this->earlierIds[$ownIds[$number]] = $id;
		}
	}

	/** @return array The line's report */
	public function take( string $line, int $number = 0 ): array {
		$id = '';
		try {
			$read = Line::read( $line, $this->hasNotes, $this->earlierIds );
			$values = $read->values;
			if ( $read->isNote ) {
				// A copy of a note goes where the note went.
				$values['id'] = $this->idOfLine[$number] ?? $this->earlierIds[$values['id']] ?? $values['id'];
			}
			$files = new CitedFiles( $this->sources );
			$values = $files->place( $values, $read->images );
			$lesson = $this->restore
				? OperatorImport::restored( $values )
				: OperatorImport::complete( $values, OperatorImport::IMPORTER, (int)wfTimestamp() );
			$id = $lesson->id();
			$report = $this->outcome( $lesson, $read, $files, isset( $this->idOfLine[$number] ) );
		} catch ( Refusal $refusal ) {
			return [ 'id' => mb_substr( $id, 0, 80 ), 'status' => 'refused' ] + RefusalMessage::toolError( $refusal );
		}
		return [ 'id' => $id ] + $report + array_filter( [ 'notices' => $files->notices() ] );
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

	/** @param bool $recognised Whether it is a note that an earlier import made this Lesson of */
	private function outcome( Lesson $lesson, Line $line, CitedFiles $files, bool $recognised ): array {
		$id = $lesson->id();
		$digest = Digest::ofContent( $lesson );
		if ( isset( $this->met[$id] ) || $this->store->exists( $id ) ) {
			$isMet = isset( $this->met[$id] );
			$isSame = ( $isMet && $this->met[$id] === $digest )
				|| ( !$recognised && $this->anyReads( $this->revisions->history( $id ), $digest ) );
			// An ID that a record states may be another record's, unless the operator says otherwise.
			$isItsOwn = $recognised || ( $this->update && !$line->isNote ) || ( !$line->statesId && !$isSame );
			$report = $isItsOwn && !$this->restore && !$isMet ? $this->revise( $lesson, $files ) : null;
			return $report ?? self::exists( $isSame ? 'same' : 'different' );
		}
		// A rerun must not publish again what an administrator took down.
		if ( $recognised || ( !$this->restore && $this->anyReads( $this->revisions->archive( $id ), $digest ) ) ) {
			return self::exists( 'deleted' );
		}
		$report = $this->save( $lesson, null, $files );
		if ( $this->dryRun || $this->update || $line->isNote ) {
			$this->met[$id] = $digest;
		}
		return [ 'status' => 'created' ] + $report;
	}

	/** @return array|null Null when the Lesson is not an import's to change */
	private function revise( Lesson $record, CitedFiles $files ): ?array {
		$latest = $this->store->find( $record->id() );
		if ( ( $latest->lesson->fields['record_origin'] ?? 'lab' ) === 'lab' ) {
			return null;
		}
		$this->met[$record->id()] = Digest::ofContent( $record );
		$update = Update::of( $record, $this->history( $record->id() ), $this->sources->nameIn( ... ) );
		$differences = [ 'changes' => $update->changes, 'kept' => $update->kept ];
		$file = $record->fields['note_file'];
		$becomesNote = $file !== '' && $latest->lesson->fields['note_file'] === '';
		if ( !$this->update || ( !$update->changes && !$becomesNote ) ) {
			return array_filter( $differences ) ? self::exists( 'different' ) + $differences : self::exists( 'same' );
		}
		$lesson = Parts::replace( $latest->lesson, $record, $update->changes )->with( [ 'note_file' => $file ] );
		$stamping = new Stamping( $latest->lesson, OperatorImport::IMPORTER, (int)wfTimestamp() );
		$report = $this->save( $stamping->complete( $lesson, $latest->id ), $latest, $files );
		return [ 'status' => 'updated' ] + $differences + $report;
	}

	/** @return Generator<array{0:Lesson,1:bool}> As Update takes it */
	private function history( string $id ): Generator {
		foreach ( $this->revisions->history( $id ) as $revision ) {
			$lesson = $this->store->read( $revision, true )->lesson;
			if ( $lesson ) {
				yield [ $lesson, $revision->getUser( RevisionRecord::RAW )->equals( $this->importer ) ];
			}
		}
	}

	/** @return array What the report gains */
	private function save( Lesson $lesson, ?StoredLesson $latest, CitedFiles $files ): array {
		// Before any file is kept: a refused Lesson must publish nothing.
		if ( $this->dryRun || $files->areAny() ) {
			$this->import->check( $lesson, $this->importer, $this->restore, $latest );
		}
		if ( !$this->dryRun ) {
			$cited = $latest->lesson->citations ?? [];
			$new = array_filter( $lesson->citations, static fn ( array $each ) => !in_array( $each, $cited, true ) );
			$files->keep( $new, $this->importer );
			$this->saved[] = $latest
				? $this->import->update( $lesson, $this->importer, $latest )
				: $this->import->save( $lesson, $this->importer, $this->restore );
		}
		unset( $this->awaited[$lesson->id()] );
		foreach ( array_column( $lesson->relations, 'to_lesson' ) as $target ) {
			if ( !isset( $this->met[$target] ) && !$this->store->exists( $target ) ) {
				$this->awaited[$target][] = $lesson->id();
			}
		}
		return $this->shown-- > 0 ? [ 'lesson' => $lesson->toArray() ] : [];
	}

	/** @param string $match How the line compares with what has its ID: "same", "different" or "deleted" */
	private static function exists( string $match ): array {
		return [ 'status' => 'exists', 'match' => $match ];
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
}
