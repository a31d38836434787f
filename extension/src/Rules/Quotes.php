<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use Generator;
use S3ResearchMemory\Model\KeptSources;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Text;

/** Ties a new receipt to the kept file that it is about: the file's hash, and the lines of the quote. */
final class Quotes {

	public function __construct( private readonly KeptSources $sources ) {
	}

	/** Completes the receipts that $old lacks, and judges nothing. */
	public function complete( ?Lesson $old, Lesson $draft ): Lesson {
		$receipts = $draft->verifications;
		$new = self::added( $old, $draft );
		foreach ( $new as $index => $receipt ) {
			$name = $this->fileOf( $receipt, $draft );
			if ( $name !== null ) {
				$receipts[$index]['source_sha256'] = $receipt['source_sha256'] ?: $this->sources->hashOf( $name ) ?? '';
				$receipts[$index]['quote_lines'] = $receipt['quote_lines'] ?: $this->linesOf( $receipt, $draft ) ?? '';
			}
		}
		return $new ? $draft->with( [ 'verifications' => $receipts ] ) : $draft;
	}

	/** @return Generator<Problem> For each new receipt whose quote is not where it says */
	public function problems( ?Lesson $old, Lesson $new, Past $past ): Generator {
		foreach ( self::added( $old, $new ) as $index => $receipt ) {
			$lines = $this->linesOf( $receipt, $new );
			// The history is read last, as it can be long.
			if ( $lines !== $receipt['quote_lines'] && !$past->hadEntry( 'verifications', $receipt ) ) {
				yield $lines === null
					? new Problem( 'quote-absent', Path::item( 'verifications', $index, 'quote' ) )
					: new Problem( 'managed', Path::item( 'verifications', $index, 'quote_lines' ) );
			}
		}
	}

	/** @return string|null The first and last line of its first occurrence, differences of white space aside */
	public static function find( string $quote, string $text ): ?string {
		// Lines count as in sed and grep, and a quote has been normalised like all stored text.
		$text = str_contains( $text, "\n" ) ? strtr( $text, "\r", ' ' ) : strtr( $text, "\r", "\n" );
		$lines = preg_replace( '/[^\S\n]++/u', '', substr( Text::normalise( "|\n$text" ), 2 ) );
		$wanted = preg_replace( '/\s++/u', '', $quote );
		$start = strpos( str_replace( "\n", '', $lines ), $wanted );
		return $start === false
			? null
			: self::lineAt( $lines, $start ) . '-' . self::lineAt( $lines, $start + strlen( $wanted ) - 1 );
	}

	/** @return string|null Empty when there is no quote, or no kept text to look in; null when it is not there */
	private function linesOf( array $receipt, Lesson $lesson ): ?string {
		$name = $receipt['quote'] === '' ? null : $this->fileOf( $receipt, $lesson );
		$text = $name === null ? null : $this->sources->textOf( $name );
		return $text === null ? '' : self::find( $receipt['quote'], $text );
	}

	private static function added( ?Lesson $old, Lesson $new ): array {
		return array_slice( $new->verifications, count( $old->verifications ?? [] ), null, true );
	}

	/** @param int $offset Not counting line ends */
	private static function lineAt( string $lines, int $offset ): int {
		$breaks = 0;
		for ( $end = -1; ( $end = strpos( $lines, "\n", $end + 1 ) ) !== false && $end - $breaks <= $offset; ) {
			$breaks++;
		}
		return $breaks + 1;
	}

	private function fileOf( array $receipt, Lesson $lesson ): ?string {
		$url = $lesson->evidence( $receipt['evidence_id'] )['url'] ?? '';
		return $this->sources->keeps( $url ) ? $this->sources->nameIn( $url ) : null;
	}
}
