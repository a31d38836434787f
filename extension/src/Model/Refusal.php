<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

use RuntimeException;

/** Why a change is not saved: an error code of the tools, and every fault of that kind. */
final class Refusal extends RuntimeException {

	public const INVALID = 'invalid_request';

	/**
	 * @param Problem[] $problems
	 * @param array<string,int> $data Further members of the tool error
	 */
	public function __construct(
		public readonly string $errorCode,
		public readonly array $problems,
		public readonly array $data = []
	) {
		$faults = array_map( static fn ( Problem $problem ) => "$problem->field $problem->name", $problems );
		parent::__construct( "$errorCode: " . implode( ', ', $faults ) );
	}

	public static function of( string $errorCode, string $name, string $field, string|int ...$details ): self {
		return new self( $errorCode, [ new Problem( $name, $field, $details ) ] );
	}

	/** @param iterable<Problem> $problems */
	public static function throwIfAny( iterable $problems, string $errorCode = self::INVALID ): void {
		$found = [ ...$problems ];
		if ( $found ) {
			throw new self( $errorCode, $found );
		}
	}
}
