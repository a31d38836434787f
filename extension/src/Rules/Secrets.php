<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use Generator;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Schema;

/** Finds credentials by their issuers' published shapes. Entropy is no guide: hashes must pass. */
final class Secrets {

	public const CODE = 'secret_detected';

	/** @param array|null $rules The schema that lists the shapes; today's by default */
	public static function foundIn( string $text, ?array $rules = null ): bool {
		return (bool)preg_match( self::pattern( $rules ?? Schema::root() ), $text );
	}

	/** @return Generator<Problem> */
	public static function problems( Lesson $lesson, ?array $rules = null ): Generator {
		yield from self::inValues( $lesson->toArray(), '', $rules );
	}

	/** @return Generator<Problem> */
	public static function inValues( array $values, string $path = '', ?array $rules = null ): Generator {
		$pattern = self::pattern( $rules ?? Schema::root() );
		foreach ( $values as $key => $value ) {
			if ( is_array( $value ) ) {
				yield from self::inValues( $value, Path::of( [ $path, $key ] ), $rules );
			} elseif ( is_string( $value ) && preg_match( $pattern, $value ) ) {
				yield new Problem( 'secret', Path::of( [ $path, $key ] ) );
			}
		}
	}

	private static function pattern( array $rules ): string {
		$tokens = '(?<![A-Za-z0-9])(?:' . ( implode( '|', $rules['x-token-shapes'] ) ?: '(*FAIL)' ) . ')';
		return '~' . implode( '|', [ ...$rules['x-key-shapes'], $tokens ] ) . '~';
	}
}
