<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;
use UtfNormal\Validator;

/** The part of a Lesson that people type. The server keeps the rest, so no form carries it. */
final class Typed {

	private const STAMPS = [
		'added_by', 'added_at', 'verification_id', 'evidence_digest', 'content_digest', 'verified_by', 'verified_at',
	];

	/** @return string[] The core fields in page order, which has the required ones first */
	public static function coreFields(): array {
		return array_values( array_intersect( array_keys( Schema::fields() ), Schema::coreFields() ) );
	}

	/** @return string[] */
	public static function entryFields( string $list ): array {
		$names = array_keys( Schema::lists()[$list]['properties'] );
		return array_values( array_diff( $names, [ ...self::STAMPS, 'evidence_id' ] ) );
	}

	/** @return array The core fields, evidence and relations */
	public static function of( Lesson $lesson ): array {
		$unstamped = static fn ( array $entry ) => array_diff_key( $entry, array_flip( self::STAMPS ) );
		return array_intersect_key( $lesson->fields, array_flip( self::coreFields() ) ) + [
			'citations' => array_map( $unstamped, $lesson->citations ),
			'relations' => array_map( $unstamped, $lesson->relations ),
		];
	}

	/** Puts back each value that differs from the Lesson's only by MediaWiki's cleaning of input. */
	public static function uncleaned( array $typed, Lesson $lesson ): array {
		$originals = [];
		$stored = self::of( $lesson );
		array_walk_recursive( $stored, static function ( string $value ) use ( &$originals ): void {
			$originals[Validator::cleanUp( $value )] = $value;
		} );
		array_walk_recursive( $typed, static function ( string &$value ) use ( $originals ): void {
			$value = $originals[$value] ?? $value;
		} );
		return $typed;
	}

	/** @return array The members of $after that $before does not have exactly */
	public static function changes( array $before, array $after ): array {
		return array_filter(
			$after, static fn ( mixed $value, string $name ) => $value !== $before[$name], ARRAY_FILTER_USE_BOTH
		);
	}
}
