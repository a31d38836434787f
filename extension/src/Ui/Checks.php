<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use S3ResearchMemory\Model\Claims;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Readings;
use S3ResearchMemory\Model\Trust;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Storage\LessonStore;

/** What the screens know of one revision's checks, beyond what its page holds. */
final class Checks {

	/** @var array<int,Lesson|null> */
	private array $versions = [];

	/** @param Readings|null $readings Null where the history is not at hand */
	public function __construct(
		private readonly Lesson $lesson,
		public readonly Trust $trust,
		private readonly ?Readings $readings = null,
		private readonly int $revisionId = PHP_INT_MAX,
		private readonly ?LessonStore $store = null,
		private readonly ?SourceStore $sources = null
	) {
	}

	public static function ofPageAlone( Lesson $lesson ): self {
		return new self( $lesson, ( new Claims( $lesson, Readings::withoutHistory( $lesson ) ) )->trust() );
	}

	/** The receipt behind a claim's state. */
	public function receiptFor( string $field ): ?array {
		$id = $this->trust->checks[$field]['verification_id'] ?? null;
		return $id === null ? null : array_column( $this->lesson->verifications, null, 'verification_id' )[$id] ?? null;
	}

	/** @return string|null Null when the revision that has it is hidden or unknown */
	public function checkedText( string $field ): ?string {
		$revision = $this->trust->checks[$field]['revision'];
		$this->versions[$revision] ??= $revision
			? $this->store?->version( $this->lesson->id(), $revision )?->lesson
			: null;
		return $this->versions[$revision]?->fields[$field];
	}

	/** @return string[]|null The fields that a receipt names and that now read otherwise; null if that is unknown */
	public function changedSince( array $receipt ): ?array {
		$texts = $this->readings?->of( $receipt, $this->revisionId )['texts'] ?? null;
		return $texts === null ? null : array_values( array_filter(
			$receipt['claim_fields'],
			fn ( string $field ) => ( $texts[$field] ?? '' ) !== Readings::hashOf( $this->lesson->fields[$field] )
		) );
	}

	/** The name of the kept file that the evidence cites, even if it is gone. */
	public function fileOf( array $evidence ): ?string {
		return array_key_exists( $evidence['evidence_id'], $this->trust->files )
			? $this->sources?->nameIn( $evidence['url'] )
			: null;
	}
}
