<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Format;

/** Makes text inert as a template argument, reversibly. */
final class Escaping {

	/**
	 * Beside wikitext's syntax: a leading U+0338 would compose with the "=" before it,
	 * and MediaWiki's input cleaning replaces U+FFFE and U+FFFF.
	 */
	private const ACTIVE = '/[&<>\[\]{}|\x{FFFE}\x{FFFF}]|~(?=~~)|_(?=_)|\A\x{338}/u';
	private const ESCAPED = '/&#(38|60|62|91|93|95|12[3-6]|824|6553[45]);/';

	public static function encode( string $text ): string {
		return preg_replace_callback( self::ACTIVE, static fn ( array $m ) => '&#' . mb_ord( $m[0] ) . ';', $text );
	}

	public static function decode( string $text ): string {
		return preg_replace_callback( self::ESCAPED, static fn ( array $m ) => mb_chr( (int)$m[1] ), $text );
	}
}
