<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Activity;

use DateTimeImmutable;
use DateTimeZone;
use MediaWiki\Language\Language;

/** A run of whole days in the reader's time zone. */
final class Period {

	private const FORMAT = 'Y-m-d';
	private const MOST_PARTS = 53;

	private function __construct( public readonly DateTimeImmutable $first, public readonly DateTimeImmutable $last ) {
	}

	/** Today, and that many days before it. */
	public static function past( int $days, DateTimeZone $zone ): self {
		$today = new DateTimeImmutable( 'today', $zone );
		return new self( $today->modify( "-$days days" ), $today );
	}

	/** Without $to it ends today, and without $from it is a week long. Null unless they are dates, in order. */
	public static function between( string $from, string $to, DateTimeZone $zone ): ?self {
		$last = $to === '' ? new DateTimeImmutable( 'today', $zone ) : self::day( $to, $zone );
		$first = $from === '' ? $last?->modify( '-7 days' ) : self::day( $from, $zone );
		return $first && $last && $first <= $last ? new self( $first, $last ) : null;
	}

	/** @return string[] Its first and last second, as MediaWiki stores times */
	public function bounds(): array {
		return array_map(
			static fn ( DateTimeImmutable $time ) => gmdate( 'YmdHis', $time->getTimestamp() ),
			[ $this->first, $this->last->setTime( 23, 59, 59 ) ]
		);
	}

	public function query(): array {
		return [ 'from' => $this->first->format( self::FORMAT ), 'to' => $this->last->format( self::FORMAT ) ];
	}

	/** @return self[] Days, weeks or longer runs, few enough for a chart */
	public function parts(): array {
		$days = $this->first->diff( $this->last )->days + 1;
		$length = $days <= self::MOST_PARTS ? 1 : 7 * (int)ceil( $days / 7 / self::MOST_PARTS );
		$parts = [];
		for ( $day = $this->first; $day <= $this->last; $day = $next ) {
			$next = $day->modify( "+$length days" );
			$parts[] = new self( $day, min( $next->modify( '-1 day' ), $this->last ) );
		}
		return $parts;
	}

	public function label( Language $language ): string {
		$days = array_map(
			static fn ( DateTimeImmutable $day ) => $language->date( $day->format( 'YmdHis' ), false, false ),
			[ $this->first, $this->last ]
		);
		return implode( ' – ', array_unique( $days ) );
	}

	private static function day( string $text, DateTimeZone $zone ): ?DateTimeImmutable {
		$day = preg_match( '/^(19|2\d)\d\d-\d\d-\d\d$/D', $text )
			? DateTimeImmutable::createFromFormat( '!' . self::FORMAT, $text, $zone )
			: null;
		// PHP rolls 30 February over into March instead of failing.
		return $day && $day->format( self::FORMAT ) === $text ? $day : null;
	}
}
