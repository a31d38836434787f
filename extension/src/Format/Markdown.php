<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Format;

/** People's text in Markdown, so that a viewer shows it as it was typed. */
final class Markdown {

	private const MARKUP = '/[\\\\`*_<\[\]|~$&#]|^[>+=-]|^\d+\K[.)]/';

	public static function line( string $text ): string {
		return preg_replace( [ '/\s+/u', self::MARKUP ], [ ' ', '\\\\$0' ], $text );
	}

	/** Several lines are fenced, which keeps their layout. */
	public static function block( string $text ): string {
		if ( !str_contains( $text, "\n" ) ) {
			return self::line( $text );
		}
		preg_match_all( '/`+/', $text, $runs );
		$fence = '`' . max( [ '``', ...$runs[0] ] );
		return "{$fence}text\n$text\n$fence";
	}

	public static function link( string $text, string $url ): string {
		$address = strtr( $url, [ '<' => '%3C', '>' => '%3E', '\\' => '%5C', "\n" => '%0A' ] );
		return '[' . self::line( $text ) . "](<$address>)";
	}
}
