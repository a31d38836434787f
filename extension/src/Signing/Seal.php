<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Signing;

/**
 * Binds a record to the change it describes. Revision IDs and actors are left out,
 * because a dump and import changes them.
 */
final class Seal {

	public function __construct( private readonly Keys $keys ) {
	}

	public function apply(
		OperationRecord $record, string $lessonId, string $parentText, string $text
	): OperationRecord {
		$keyId = $this->keys->currentId();
		return $record->withSeal( $keyId, $this->compute( $record, $keyId, $lessonId, $parentText, $text ) );
	}

	/** @param string $parentText Empty for a page's first revision */
	public function holds( OperationRecord $record, string $lessonId, string $parentText, string $text ): bool {
		$expected = $this->compute( $record, $record->keyId, $lessonId, $parentText, $text );
		return $expected !== null && hash_equals( $expected, $record->seal );
	}

	private function compute(
		OperationRecord $record, string $keyId, string $lessonId, string $parentText, string $text
	): ?string {
		$rest = $record->withSeal( $keyId, '' )->toSummary();
		$mac = $this->keys->mac( $keyId, [ 's3rm-seal-v1', $lessonId, $rest, $parentText, $text ] );
		return $mac === null ? null : OperationRecord::shorten( $mac );
	}
}
