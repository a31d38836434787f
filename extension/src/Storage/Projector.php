<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\HookContainer\HookContainer;
use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Hooks\HookRunner;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Readings;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Signing\OperationRecord;
use Wikimedia\Rdbms\IConnectionProvider;

/** Keeps every derived table in step with the pages, in the transaction that changes them. */
final class Projector {

	private bool $doubtsAreDue = false;
	private bool $rebuildingAll = false;

	public function __construct(
		private readonly IConnectionProvider $databases,
		private readonly HookContainer $hooks,
		private readonly Revisions $revisions,
		private readonly HistoryWalk $walk,
		private readonly LessonStore $store,
		private readonly LessonTables $tables,
		private readonly OperationLog $operations,
		private readonly ChangeLog $changes,
		private readonly ?Losses $losses = null,
		private readonly ?TrustTables $trust = null,
		private readonly ?DoubtTable $doubts = null
	) {
	}

	/** For a revision that has just passed the save gate, which needs no second judgement. */
	public function saved( RevisionRecord $revision, Lesson $lesson, ?Lesson $old = null ): void {
		$stored = StoredLesson::of( $revision, $lesson );
		$record = OperationRecord::fromSummary( $revision->getComment( RevisionRecord::RAW )->text );
		if ( $record ) {
			$this->operations->add( $stored->id, $stored->revisionId, $record );
		}
		$this->beforeCommit( fn () => $this->publish(
			$stored->id, $stored, $this->trust?->readingsAfter( $revision, $lesson, $old )
		) );
	}

	/** For any other change: a deletion, an import, an undeletion, or a script that skips hooks. */
	public function changed( string $id ): void {
		$this->beforeCommit( function () use ( $id ): void {
			$this->losses?->keepSigns( $id );
			$latest = array_values( $this->revisions->latest( [ $id ] ) )[0] ?? null;
			$this->recordOperations( $id, $this->walk->steps( $id ) );
			$stored = $latest ? $this->store->read( $latest, false ) : null;
			$this->publish( $id, $stored, $this->trust?->readingsFromHistory( $id ) );
			$this->announce( $stored ? [ $id ] : [] );
		} );
	}

	/** Trusts no derived row, and so also reads the records of deleted revisions. */
	public function rebuild( string $id ): void {
		$this->beforeCommit( function () use ( $id ): void {
			$this->losses?->keepSigns( $id );
			$this->operations->forget( $id );
			$this->recordOperations( $id, $this->walk->steps( $id, $this->revisions->archive( $id ) ) );
			$this->changed( $id );
		} );
	}

	/** @param string[] $ids Every Lesson's. The doubts between them are worked out once, at the end. */
	public function rebuildAll( array $ids ): void {
		$this->rebuildingAll = true;
		foreach ( $ids as $id ) {
			WriteLock::during( fn () => $this->rebuild( $id ) );
			LongRun::releaseMemory();
		}
		$this->rebuildingAll = false;
		WriteLock::during( fn () => $this->beforeCommit( function (): void {
			$this->changes->lock();
			$this->spreadDoubts();
		} ) );
	}

	/** @param iterable<HistoryStep> $steps */
	private function recordOperations( string $id, iterable $steps ): void {
		foreach ( $steps as $step ) {
			// Without its parent a seal cannot be checked, and a retry must still be recognised.
			if ( $step->sealed || ( $step->record && $step->parentText === null ) ) {
				$this->operations->add( $id, $step->revision->getId(), $step->record );
			}
		}
	}

	private function publish( string $id, ?StoredLesson $stored, ?Readings $readings ): void {
		if ( $stored?->lesson && $readings ) {
			$stored = $stored->withTrust( $this->trust->judge( $stored->lesson, $readings ) );
		}
		// First, as the counter's lock then orders the writers: on MariaDB they would deadlock over gap locks.
		$this->changes->append( $id );
		( new HookRunner( $this->hooks ) )->onS3RMLessonChanging( $id, $stored );
		$before = $this->doubts?->partOf( $id );
		$this->tables->replace( $id, $stored );
		$this->trust?->replace( $id, $stored, $readings );
		if ( !$this->doubtsAreDue && !$this->rebuildingAll && $before !== $this->doubts?->partOf( $id ) ) {
			// Once for a whole transaction, after the other Lessons that it saves.
			$this->doubtsAreDue = true;
			$this->beforeCommit( $this->spreadDoubts( ... ) );
		}
	}

	private function spreadDoubts(): void {
		$this->doubtsAreDue = false;
		$ids = $this->doubts?->refresh() ?? [];
		array_map( $this->changes->append( ... ), $ids );
		$this->announce( $ids );
	}

	private function announce( array $ids ): void {
		if ( $ids ) {
			( new HookRunner( $this->hooks ) )->onS3RMTrustChanged( $ids );
		}
	}

	private function beforeCommit( callable $work ): void {
		$db = $this->databases->getPrimaryDatabase();
		// In a script, the first atomic section to end in here commits, so the work must be that section.
		$db->onTransactionPreCommitOrIdle( static fn () => $db->doAtomicSection( self::class, $work ), __METHOD__ );
	}
}
