<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\PageForms;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Ui\Typed;
use S3ResearchMemory\Ui\Ui;

/** The form's rows of evidence and relations, which are not always the Lesson's entries. */
final class Rows {

	public const LISTS = [ 'citations', 'relations' ];

	/**
	 * Puts back each piece of evidence that was removed although it has a verification.
	 *
	 * @param array $posted The evidence rows, with the blank one that Page Forms copies under "num"
	 */
	public static function withVerified( array $posted, Lesson $opened, Lesson $latest ): array {
		$verified = array_column( $latest->verifications, 'evidence_id' );
		$missing = array_diff( $verified, array_column( $posted, 'evidence_id' ) );
		foreach ( Typed::of( $opened )['citations'] as $index => $evidence ) {
			if ( in_array( $evidence['evidence_id'], $missing, true ) ) {
				$row = array_map( static fn ( string|array $value ) => implode( "\n", (array)$value ), $evidence );
				$posted = array_slice( $posted, 0, $index, true ) + [ "{$index}kept" => $row ] + $posted;
			}
		}
		return $posted;
	}

	/** A row that was added and left empty is no entry. */
	public static function withoutEmpty( array $typed ): array {
		foreach ( self::LISTS as $list ) {
			$typed[$list] = array_values( array_filter(
				$typed[$list], static fn ( array $row ) => array_filter( $row, Ui::isGiven( ... ) )
			) );
		}
		return $typed;
	}

	/** @return array<string,int> The row that shows each entry of the Lesson, by the entry's path */
	public static function positions( array $typed, Lesson $lesson ): array {
		$positions = [];
		foreach ( self::LISTS as $list ) {
			$rows = $typed[$list];
			foreach ( Typed::of( $lesson )[$list] as $index => $entry ) {
				$identity = Schema::identity( $list, $entry );
				$row = array_key_first( array_filter( $rows, static fn ( array $row ) =>
					$row === $entry || ( $identity !== '' && Schema::identity( $list, $row ) === $identity ) ) );
				if ( $row !== null ) {
					$positions[Path::item( $list, $index )] = $row;
					unset( $rows[$row] );
				}
			}
		}
		return $positions;
	}
}
