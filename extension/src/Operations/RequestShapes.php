<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Operations;

use S3ResearchMemory\Model\Schema;

/** The parts of the Lesson schema that agents may send. */
final class RequestShapes {

	public static function core( bool $required ): array {
		return [
			'type' => 'object',
			'properties' => Schema::writable( Schema::root() ),
			'required' => $required ? Schema::coreFields() : [],
		];
	}

	public static function evidence(): array {
		$rule = self::entry( 'evidence' );
		$rule['properties']['verification_basis'] = Schema::definition( 'basis' );
		$rule['properties']['source_text'] = [ 'type' => 'string' ];
		$rule['properties']['source_name'] = Schema::definition( 'name' );
		$rule['required'] = array_diff( $rule['required'], [ 'evidence_id' ] );
		return $rule;
	}

	/** The server knows the hash of a kept source. */
	public static function receipt(): array {
		$rule = self::entry( 'verification' );
		$rule['required'] = array_diff( $rule['required'], [ 'source_sha256' ] );
		return $rule;
	}

	public static function entry( string $definition ): array {
		$rule = Schema::definition( $definition );
		$rule['properties'] = Schema::writable( $rule );
		return $rule;
	}

	public static function requiring( array $rule, array $members ): array {
		$rule['properties'] += $members;
		$rule['required'] = [ ...$rule['required'], ...array_keys( $members ) ];
		return $rule;
	}
}
