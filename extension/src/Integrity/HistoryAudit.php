<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Integrity;

use MediaWiki\Revision\RevisionRecord;
use MediaWiki\Revision\SlotRecord;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Gate\SaveGate;
use S3ResearchMemory\Signing\Keys;
use S3ResearchMemory\Storage\HistoryStep;
use S3ResearchMemory\Storage\HistoryWalk;
use S3ResearchMemory\Storage\Revisions;
use S3ResearchMemory\Storage\StoredLesson;

/** Examines everything stored under one Lesson ID, deleted revisions included. */
final class HistoryAudit {

	public function __construct(
		private readonly Revisions $revisions,
		private readonly HistoryWalk $walk,
		private readonly SaveGate $gate,
		private readonly Keys $keys,
		private readonly DerivedRows $derived
	) {
	}

	/** @return array{revisions:int,seals:int,problems:array[]} */
	public function examine( string $id ): array {
		$count = 0;
		$problems = $records = [];
		foreach ( [ $this->revisions->archive( $id ), $this->revisions->history( $id ) ] as $history ) {
			$step = null;
			foreach ( $this->walk->steps( $id, $history ) as $step ) {
				$count++;
				$revision = $step->revision->getId();
				$records += $step->record ? [ $revision => [ $step->record, $step->sealed ] ] : [];
				foreach ( $this->faultsOf( $step ) as $message ) {
					$problems[] = [ 'id' => $id, 'revision' => $revision, 'message' => $message ];
				}
			}
		}
		$latest = $step ? StoredLesson::of( $step->revision, $step->fault ?? $step->lastSound ) : null;
		foreach ( $this->derived->differences( $id, $latest, $records ) as $revision => $message ) {
			$problems[] = [ 'id' => $id, 'revision' => $revision, 'message' => $message ];
		}
		return [ 'revisions' => $count, 'seals' => count( $records ), 'problems' => $problems ];
	}

	/** @return iterable<string> */
	private function faultsOf( HistoryStep $step ): iterable {
		$revision = $step->revision;
		if ( SlotRecord::base36Sha1( Revisions::textOf( $revision ) ) !== $revision->getSha1() ) {
			yield 'Its text does not match the checksum stored with it.';
		}
		if ( $step->record && !$step->sealed ) {
			yield $this->keys->mac( $step->record->keyId, [] ) === null
				? "Its seal needs the key {$step->record->keyId}. Add that to S3RM_WIKI_RETIRED_HMAC_KEYS."
				: 'Its seal does not match its text, its summary or the text before it.';
		}
		$author = $revision->getUser( RevisionRecord::RAW );
		if ( !$step->record && $author && $this->gate->isAgent( $author ) ) {
			yield "It is by the agent's account, and has no seal.";
		}
		if ( $step->fault ) {
			yield 'It breaks the rules. ' . RefusalMessage::describe( $step->fault, 'en' );
		}
	}
}
