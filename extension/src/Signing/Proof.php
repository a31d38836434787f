<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Signing;

/** A header by which the wiki and its adapters show each other that they hold the key. */
final class Proof {

	public const HEADER = 'X-S3RM-Proof';

	public const WIKI = 'wiki';
	public const PUBLIC_ADAPTER = 'public-adapter';
	/** It serves nobody without a token, so a private wiki may let it read. */
	public const PRIVATE_ADAPTER = 'private-adapter';

	public function __construct( private readonly Keys $keys ) {
	}

	/** @return string Empty when no key is configured */
	public function of( string $role ): string {
		return bin2hex( $this->keys->mac( $this->keys->currentId(), [ 's3rm-proof-v1', $role ] ) ?? '' );
	}

	/** @param string|false $header */
	public function shows( string|false $header, string ...$roles ): bool {
		return $header && array_filter( $roles, fn ( string $role ) => hash_equals( $this->of( $role ), $header ) );
	}
}
