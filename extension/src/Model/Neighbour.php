<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** A relation, as seen from one of its ends. */
final class Neighbour {

	/**
	 * @param string|null $title Null when the other Lesson is missing
	 * @param array $entry The whole relation, if it is the Lesson's own
	 * @param string[] $warnings The other Lesson's
	 */
	public function __construct(
		public readonly string $id,
		public readonly ?string $title,
		public readonly string $relation,
		public readonly bool $incoming,
		public readonly string $note,
		public readonly array $entry = [],
		public readonly array $warnings = []
	) {
	}

	public function wording( Labels $ui ): string {
		return $ui->choice( $this->incoming ? 'incoming' : 'relation', $this->relation );
	}
}
