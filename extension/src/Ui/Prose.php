<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

/** Shows a field's text as typed, except that Markdown's fenced and inline code shows as code. */
final class Prose {

	/** (*COMMIT) ends the search at a fence that is never closed, as in Markdown no other can follow it. */
	private const FENCED = '/^ {0,3}(`{3,}+)[^`\n]*+\n(*COMMIT)(.*?)\n?^ {0,3}\1`*+[ \t]*+$/msu';
	private const INLINE = '/(?<!`)(`++)([^\n]+?)(?<!`)\1(?!`)/u';

	public static function html( string $text ): string {
		$blocks = self::alternate(
			self::FENCED,
			$text,
			static fn ( string $prose ) => trim( $prose ) === ''
				? '' : '<p>' . self::inline( trim( $prose, "\n" ) ) . '</p>',
			// The tab stop lets a keyboard scroll a wide block.
			static fn ( string $code ) => '<pre tabindex="0"><code>' . htmlspecialchars( $code ) . '</code></pre>'
		);
		return "<div class=\"s3rm-prose\" dir=\"auto\">$blocks</div>";
	}

	public static function inline( string $text ): string {
		return self::alternate(
			self::INLINE,
			$text,
			htmlspecialchars( ... ),
			static fn ( string $code ) => '<code>' . htmlspecialchars( $code ) . '</code>'
		);
	}

	/** @param string $pattern Captures a delimiter, then the code */
	private static function alternate( string $pattern, string $text, callable $prose, callable $code ): string {
		$html = '';
		foreach ( array_chunk( preg_split( $pattern, $text, -1, PREG_SPLIT_DELIM_CAPTURE ) ?: [ $text ], 3 ) as $run ) {
			$html .= $prose( $run[0] ) . ( isset( $run[2] ) ? $code( $run[2] ) : '' );
		}
		return $html;
	}
}
