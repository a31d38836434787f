<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** A rule that is tightened judges new saves only, so a stored page meets the loosest rule ever released. */
final class Leniency {

	/** @return array $rule, loosened to accept whatever $earlier did */
	public static function allowing( array $rule, array $earlier ): array {
		foreach ( $rule as $keyword => $now ) {
			$then = $earlier[$keyword] ?? null;
			$rule[$keyword] = match ( $keyword ) {
				'maxLength', 'maxItems', 'x-max-page-bytes' => $then === null ? null : max( $now, $then ),
				'minLength', 'minItems' => $then === null ? null : min( $now, $then ),
				'enum' => $then === null ? null : array_unique( [ ...$now, ...$then ] ),
				'pattern' => $then === null || $then === $now ? $then : "$now|$then",
				'format', 'uniqueItems', 'x-one-line' => $then === $now ? $now : null,
				'required' => array_intersect( $now, $then ?? [] ),
				// A shape that has changed may have grown, so the earlier one counts.
				'x-key-shapes', 'x-token-shapes' => array_intersect_key( $then, $now ),
				'items' => self::allowing( $now, $then ),
				'properties' => self::ofMembers( $now, $then ),
				default => $now,
			};
		}
		return array_filter( $rule, static fn ( mixed $value ) => $value !== null );
	}

	private static function ofMembers( array $members, array $earlier ): array {
		foreach ( array_intersect_key( $earlier, $members ) as $name => $rule ) {
			$members[$name] = self::allowing( $members[$name], $rule );
		}
		return $members;
	}
}
