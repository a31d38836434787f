<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use S3ResearchMemory\Model\Text;

/** The words of a query, for marking matches and for searching without the adapter. */
final class Terms {

	private const MOST_WORDS = 24;
	private const PARTICLES = '/(?<=[가-힣]{2})(?:에서는|에서|으로|부터|까지|보다|에는|[은는이가을를의에와과도로만])$/u';
	private const ENDINGS = '/(?<=[a-z]{4})(?:ing|ed|es|s)$/';
	private const FILLERS = [
		'a', 'an', 'and', 'are', 'as', 'at', 'by', 'do', 'does', 'for', 'how', 'in', 'is', 'it', 'of', 'on', 'or',
		'the', 'to', 'what', 'when', 'why', 'with', '은', '는', '이', '가', '을', '를', '의', '에', '에서', '와', '과',
	];

	/** @var string[] In lower case, longest first */
	private readonly array $stems;

	public function __construct( string $query ) {
		$query = Text::normalise( mb_substr( $query, 0, Finder::LONGEST_QUERY ) );
		// Hangul is a word apart from the Latin before it: "NCCL에서".
		preg_match_all( '/[가-힣]+|(?:(?![가-힣])[\p{L}\p{N}\p{M}])+/u', mb_strtolower( $query ), $words );
		$words = array_slice( array_diff( $words[0], self::FILLERS ) ?: $words[0], 0, self::MOST_WORDS );
		$stems = array_unique( preg_replace( [ self::PARTICLES, self::ENDINGS ], '', $words ) );
		usort( $stems, static fn ( string $a, string $b ) => strlen( $b ) <=> strlen( $a ) );
		$this->stems = $stems;
	}

	/** How many of the words the text holds. */
	public function countIn( string $text ): int {
		$lower = mb_strtolower( $text );
		return count( array_filter( $this->stems, static fn ( string $stem ) => str_contains( $lower, $stem ) ) );
	}

	/** @return string HTML of at most $length characters around the first match, with matches marked */
	public function snippet( string $text, int $length ): string {
		$text = trim( preg_replace( [ '/^ {0,3}```.*$/mu', '/\s+/u' ], ' ', $text ) );
		$pattern = '/(' . ( implode( '|', $this->stems ) ?: '(*FAIL)' ) . ')/iu';
		$before = preg_split( $pattern, $text, 2 );
		$start = isset( $before[1] ) ? mb_strlen( $before[0] ) - intdiv( $length, 4 ) : 0;
		$start = max( 0, min( $start, mb_strlen( $text ) - $length ) );
		$html = $start ? '…' : '';
		$runs = preg_split( $pattern, mb_substr( $text, $start, $length ), -1, PREG_SPLIT_DELIM_CAPTURE );
		foreach ( $runs as $i => $run ) {
			$html .= $i % 2 ? '<mark>' . htmlspecialchars( $run ) . '</mark>' : htmlspecialchars( $run );
		}
		return $html . ( $start + $length < mb_strlen( $text ) ? '…' : '' );
	}
}
