<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** The definition of a Lesson, read from the file that the adapter also reads. */
final class Schema {

	private static ?array $root = null;

	/** The whole Lesson's rule, with references resolved. */
	public static function root(): array {
		if ( self::$root === null ) {
			$json = file_get_contents( __DIR__ . '/../../../schema/lesson.schema.json' );
			$raw = json_decode( $json, true, flags: JSON_THROW_ON_ERROR );
			self::$root = self::resolve( $raw, $raw['$defs'] );
		}
		return self::$root;
	}

	public static function definition( string $name ): array {
		return self::root()['$defs'][$name];
	}

	/** @return array<string,array> The rule of each field of the main template, in page order */
	public static function fields(): array {
		return array_filter( self::root()['properties'], static fn ( array $rule ) => $rule['type'] !== 'array' );
	}

	/** @return array<string,array> The rule of one entry of each list, in page order */
	public static function lists(): array {
		$lists = array_diff_key( self::root()['properties'], self::fields() );
		return array_map( static fn ( array $rule ) => $rule['items'], $lists );
	}

	/** @return string[] */
	public static function coreFields(): array {
		return self::root()['x-core-fields'];
	}

	/** @return string[] */
	public static function claimFields(): array {
		return self::root()['x-claim-fields'];
	}

	/** @return string[] */
	public static function immutableFields(): array {
		return self::root()['x-immutable-fields'];
	}

	public static function isSymmetric( string $relation ): bool {
		return in_array( $relation, self::root()['x-symmetric-relations'], true );
	}

	private static function resolve( array $node, array $definitions ): array {
		if ( isset( $node['$ref'] ) ) {
			return self::resolve( $definitions[basename( $node['$ref'] )], $definitions );
		}
		return array_map(
			static fn ( mixed $child ) => is_array( $child ) ? self::resolve( $child, $definitions ) : $child,
			$node
		);
	}
}
