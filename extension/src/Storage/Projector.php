<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\HookContainer\HookContainer;
use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Hooks\HookRunner;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Signing\OperationRecord;
use Wikimedia\Rdbms\IConnectionProvider;

/** Keeps every derived table in step with the pages, in the transaction that changes them. */
final class Projector {

	public function __construct(
		private readonly IConnectionProvider $databases,
		private readonly HookContainer $hooks,
		private readonly Revisions $revisions,
		private readonly HistoryWalk $walk,
		private readonly LessonStore $store,
		private readonly LessonTables $tables,
		private readonly OperationLog $operations,
		private readonly ChangeLog $changes,
		private readonly ?Losses $losses = null
	) {
	}

	/** For a revision that has just passed the save gate, which needs no second judgement. */
	public function saved( RevisionRecord $revision, Lesson $lesson ): void {
		$stored = StoredLesson::of( $revision, $lesson );
		$record = OperationRecord::fromSummary( $revision->getComment( RevisionRecord::RAW )->text );
		if ( $record ) {
			$this->operations->add( $stored->id, $stored->revisionId, $record );
		}
		$this->beforeCommit( fn () => $this->publish( $stored->id, $stored ) );
	}

	/** For any other change: a deletion, an import, an undeletion, or a script that skips hooks. */
	public function changed( string $id ): void {
		$this->beforeCommit( function () use ( $id ): void {
			$this->losses?->keepSigns( $id );
			$latest = array_values( $this->revisions->latest( [ $id ] ) )[0] ?? null;
			$this->recordOperations( $id, $this->walk->steps( $id ) );
			$this->publish( $id, $latest ? $this->store->read( $latest, false ) : null );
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

	/** @param iterable<HistoryStep> $steps */
	private function recordOperations( string $id, iterable $steps ): void {
		foreach ( $steps as $step ) {
			// Without its parent a seal cannot be checked, and a retry must still be recognised.
			if ( $step->sealed || ( $step->record && $step->parentText === null ) ) {
				$this->operations->add( $id, $step->revision->getId(), $step->record );
			}
		}
	}

	private function publish( string $id, ?StoredLesson $stored ): void {
		// First, as the counter's lock then orders the writers: on MariaDB they would deadlock over gap locks.
		$this->changes->append( $id );
		( new HookRunner( $this->hooks ) )->onS3RMLessonChanging( $id, $stored );
		$this->tables->replace( $id, $stored );
	}

	private function beforeCommit( callable $work ): void {
		$this->databases->getPrimaryDatabase()->onTransactionPreCommitOrIdle( $work, __METHOD__ );
	}
}
