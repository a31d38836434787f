<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\StoredLesson;

/** What a form was opened on, and what the page holds now that it comes back. */
final class Submission {

	public const BASE_FIELD = 's3rm_base';
	public const AGREED_FIELD = 's3rm_merge';

	/** @param int $agreedRevision The other edit that the person has seen and chosen to add to */
	public function __construct(
		public readonly Lesson $base,
		public readonly ?StoredLesson $stored,
		private readonly int $agreedRevision
	) {
	}

	public function latest(): Lesson {
		return $this->stored->lesson ?? $this->base;
	}

	/**
	 * @param array $typed Some of what Typed::of() gives
	 * @throws Conflict Unless nobody else edited, or the person agreed and the edits do not meet
	 */
	public function merge( array $typed ): Lesson {
		$mine = Typed::changes( Typed::of( $this->base ), $typed );
		$mine = Typed::changes( Typed::of( $this->latest() ), $mine );
		if ( !$this->base->equals( $this->latest() ) ) {
			$separable = !array_intersect_key( $mine, $this->theirs() );
			if ( !$separable || $this->agreedRevision !== $this->stored->revisionId ) {
				throw $this->conflict( $separable );
			}
		}
		return $this->latest()->with( $mine );
	}

	public function conflict( bool $separable = false ): Conflict {
		return new Conflict( $this->stored, $this->theirs(), $separable );
	}

	private function theirs(): array {
		return Typed::changes( $this->base->toArray(), Typed::of( $this->latest() ) === Typed::of( $this->base )
			? [ 'verifications' => $this->latest()->verifications ]
			: array_intersect_key( $this->latest()->toArray(), Typed::of( $this->base ) ) );
	}
}
