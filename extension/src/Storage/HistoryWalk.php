<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use Generator;
use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Rules\Continuity;
use S3ResearchMemory\Rules\Soundness;
use S3ResearchMemory\Signing\OperationRecord;
use S3ResearchMemory\Signing\Seal;

/** Judges revisions that did not pass the save gate, or whose passing is in doubt. */
final class HistoryWalk {

	public function __construct( private readonly Revisions $revisions, private readonly Seal $seal ) {
	}

	/**
	 * @param string $id
	 * @param iterable<RevisionRecord>|null $history Oldest first; the page's own by default
	 * @return Generator<HistoryStep>
	 */
	public function steps( string $id, ?iterable $history = null ): Generator {
		$sound = null;
		$soundTexts = [];
		$parentText = '';
		foreach ( $history ?? $this->revisions->history( $id ) as $revision ) {
			if ( !$revision->getParentId() ) {
				// Created anew after a deletion, so nothing has to carry over.
				[ $sound, $parentText ] = [ null, '' ];
			}
			$text = Revisions::textOf( $revision );
			$hash = hash( 'sha256', $text );
			$fault = null;
			try {
				$lesson = Soundness::read( $text, $id );
				if ( $sound && !isset( $soundTexts[$hash] ) ) {
					Refusal::throwIfAny( Continuity::problems( $sound, $lesson ) );
				}
				$sound = $lesson;
				$soundTexts[$hash] = true;
			} catch ( Refusal $refusal ) {
				$fault = $refusal;
			}
			$record = OperationRecord::fromSummary( $revision->getComment( RevisionRecord::RAW )->text ?? '' );
			$sealed = $record && $this->seal->holds( $record, $id, $parentText, $text );
			yield new HistoryStep( $revision, $fault, $sound, $record, $sealed );
			$parentText = $text;
		}
	}

	public function stepAt( string $id, int $revisionId ): ?HistoryStep {
		foreach ( $this->steps( $id ) as $step ) {
			if ( $step->revision->getId() === $revisionId ) {
				return $step;
			}
		}
		return null;
	}
}
