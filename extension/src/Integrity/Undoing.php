<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Integrity;

use S3ResearchMemory\Model\Lesson;

/**
 * Works out what a Lesson would be had some of its revisions never been made. Each wanted
 * revision is repeated, field by field and entry by entry, on what came before the unwanted ones.
 */
final class Undoing {

	private const KEYS = [
		'citations' => [ 'evidence_id' ],
		'verifications' => [ 'verification_id' ],
		'relations' => [ 'relation', 'to_lesson' ],
	];

	private ?Lesson $first = null;
	private ?Lesson $base = null;
	private ?Lesson $latest = null;
	private bool $diverged = false;
	/** @var array<string,array>|null The fields and each list, by key */
	private ?array $kept = null;

	/** Takes the revisions oldest first. */
	public function add( Lesson $lesson, bool $unwanted ): void {
		$this->first ??= $lesson;
		$this->diverged = $this->diverged || $unwanted;
		if ( !$this->diverged ) {
			$this->base = $lesson;
		} elseif ( !$unwanted ) {
			// Someone built on a Lesson whose creation was unwanted, so its first revision stays.
			$this->base ??= $this->first;
			$this->kept ??= self::parts( $this->base );
			$this->repeat( self::parts( $this->latest ), self::parts( $lesson ) );
		}
		$this->latest = $lesson;
	}

	/** @return Lesson[]|null What to save, in order; null when the Lesson should not exist */
	public function saves(): ?array {
		if ( !$this->base ) {
			return null;
		}
		$wanted = $this->kept ? $this->merged() : $this->base;
		if ( self::sameContent( $wanted, $this->latest ) ) {
			return [];
		}
		if ( self::sameContent( $wanted, $this->base ) ) {
			return [ $this->base ];
		}
		$receipts = $this->latest->verifications;
		// Only the exact restoration of an earlier revision may drop a receipt.
		return array_slice( $wanted->verifications, 0, count( $receipts ) ) === $receipts
			? [ $wanted ]
			: [ $this->base, $wanted ];
	}

	public function keepsLaterEdits(): bool {
		return $this->kept !== null;
	}

	private function repeat( array $before, array $after ): void {
		foreach ( $after as $part => $values ) {
			$removed = array_diff_key( $before[$part], $values );
			$changed = array_udiff_assoc( $values, $before[$part], static fn ( $a, $b ) => (int)( $a !== $b ) );
			$this->kept[$part] = array_replace( array_diff_key( $this->kept[$part], $removed ), $changed );
		}
	}

	private function merged(): Lesson {
		$lists = array_intersect_key( $this->kept, self::KEYS );
		foreach ( $lists['verifications'] as [ 'evidence_id' => $evidenceId ] ) {
			$lists['citations'][$evidenceId] ??= $this->latest->evidence( $evidenceId );
		}
		// Left empty, the time is stamped on saving.
		$fields = [ 'updated_at' => '' ] + $this->kept['fields'];
		return Lesson::fromArray( $fields + array_map( 'array_values', $lists ) );
	}

	private static function parts( Lesson $lesson ): array {
		$parts = [ 'fields' => $lesson->fields ];
		foreach ( self::KEYS as $list => $names ) {
			$parts[$list] = [];
			foreach ( $lesson->lists()[$list] as $entry ) {
				$parts[$list][implode( ' ', array_intersect_key( $entry, array_flip( $names ) ) )] = $entry;
			}
		}
		return $parts;
	}

	private static function sameContent( Lesson $one, Lesson $other ): bool {
		return $one->with( [ 'updated_at' => '' ] )->equals( $other->with( [ 'updated_at' => '' ] ) );
	}
}
