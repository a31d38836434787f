<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Signing;

use SensitiveParameter;

/** The HMAC key in use, and retired ones that still check old seals. */
final class Keys {

	/**
	 * @param string $current Empty when none is configured, and then nothing verifies
	 * @param string[] $retired
	 */
	public function __construct(
		#[SensitiveParameter] private readonly string $current,
		#[SensitiveParameter] private readonly array $retired = []
	) {
	}

	public function currentId(): string {
		return self::idOf( $this->current );
	}

	/**
	 * The HMAC of the parts, each written as a netstring so that the bytes have one reading.
	 *
	 * @param string[] $parts
	 * @return string|null Raw bytes, or null for a key that this wiki does not hold
	 */
	public function mac( string $keyId, array $parts ): ?string {
		foreach ( [ $this->current, ...$this->retired ] as $key ) {
			if ( $key !== '' && self::idOf( $key ) === $keyId ) {
				$netstrings = array_map( static fn ( string $part ) => strlen( $part ) . ":$part,", $parts );
				return hash_hmac( 'sha256', implode( '', $netstrings ), $key, true );
			}
		}
		return null;
	}

	private static function idOf( #[SensitiveParameter] string $key ): string {
		return substr( hash_hmac( 'sha256', 's3rm-key-id', $key ), 0, 6 );
	}
}
