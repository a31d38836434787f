<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Signing;

use S3ResearchMemory\Model\Refusal;

/** What the adapter sent, byte for byte. */
final class SignedRequest {

	public function __construct(
		public readonly string $lessonId,
		public readonly string $kind,
		public readonly string $operationId,
		public readonly string $expected,
		public readonly string $request,
		public readonly string $signature
	) {
	}

	/** @throws Refusal Unless the current key signed it; a retired key may have leaked */
	public function verify( Keys $keys ): void {
		$mac = $keys->mac(
			$keys->currentId(),
			[ 's3rm-request-v1', $this->lessonId, $this->kind, $this->operationId, $this->expected, $this->request ]
		);
		if ( $mac === null || !hash_equals( bin2hex( $mac ), $this->signature ) ) {
			throw Refusal::of( 'bad_signature', 'signature', 'signature' );
		}
	}
}
