<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Signing;

/**
 * An agent's revision summary: the kind, then one autocomment with the action and whom it was for,
 * operation ID, request digest, key ID and seal, and reason. Inside an autocomment the extension
 * decides how the reason is shown, so it stays plain text without growing.
 */
final class OperationRecord {

	public const UNNAMED_CREATE = 'create-unnamed';

	private const COMMENT = '([a-z-]+)(?:@([^ ]+))? (=?[\w.:-]+) ([\w-]{22}) ([0-9a-f]{6})\.([\w-]{22})(?: (.+))?';

	public function __construct(
		public readonly string $kind,
		public readonly string $action,
		public readonly string $operationId,
		public readonly string $requestDigest,
		public readonly string $reason,
		public readonly string $keyId = '',
		public readonly string $seal = '',
		public readonly string $onBehalfOf = ''
	) {
	}

	/** Reads a summary's shape only; Seal says whether to believe it. */
	public static function fromSummary( string $summary ): ?self {
		$record = preg_match( '~^(S3[WVR]) /\* (.*) \*/$~D', $summary, $parts )
			? self::fromComment( $parts[2], $parts[1] )
			: null;
		// One spelling only, or a needless backslash could be added under the same seal.
		return $record?->toSummary() === $summary ? $record : null;
	}

	/** Reads the inside of the autocomment, which is all that MediaWiki hands to a formatter. */
	public static function fromComment( string $comment, string $kind = '' ): ?self {
		if ( !preg_match( '~^' . self::COMMENT . '$~D', $comment, $parts ) ) {
			return null;
		}
		$reason = preg_replace( '~(?<=[*&])\\\\~', '', $parts[7] ?? '' );
		return new self( $kind, $parts[1], $parts[3], $parts[4], $reason, $parts[5], $parts[6], $parts[2] );
	}

	/** Whether a summary could pass for an agent's in a history list. */
	public static function isImitatedBy( string $summary ): bool {
		$shown = html_entity_decode( strtr( $summary, "\n\x1b", '  ' ), ENT_QUOTES | ENT_HTML5 );
		return (bool)preg_match( '~/\*\s*' . self::COMMENT . '~', $shown );
	}

	/** 132 bits of a hash, in the 22 characters that a summary has room for. */
	public static function shorten( string $hash ): string {
		return substr( strtr( base64_encode( $hash ), '+/', '-_' ), 0, 22 );
	}

	public function withSeal( string $keyId, string $seal ): self {
		return new self( ...[ 'keyId' => $keyId, 'seal' => $seal ] + get_object_vars( $this ) );
	}

	/** What stands for a long operation ID where a name needs the room. No ID has this shape. */
	public static function standIn( string $operationId ): string {
		$hashed = '=' . self::shorten( hash( 'sha256', $operationId, true ) );
		return strlen( $hashed ) < strlen( $operationId ) ? $hashed : $operationId;
	}

	public function withStandIn(): self {
		return new self( ...[ 'operationId' => self::standIn( $this->operationId ) ] + get_object_vars( $this ) );
	}

	public function isSameRequest( string $kind, string $requestDigest ): bool {
		return $this->kind === $kind && $this->requestDigest === $requestDigest;
	}

	public function toSummary(): string {
		// A backslash keeps the reason from ending the autocomment or being read as an entity.
		$reason = preg_replace( '~\*(?=[/\\\\])|&(?=\\\\|#?[\w\x80-\xFF]+;|#)~', '$0\\\\', $this->reason );
		$action = $this->onBehalfOf === '' ? $this->action : "$this->action@$this->onBehalfOf";
		$comment = "$action $this->operationId $this->requestDigest $this->keyId.$this->seal";
		return "$this->kind /* $comment" . ( $reason === '' ? '' : " $reason" ) . ' */';
	}
}
