<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\Text;

/** A note, or the Lesson that an import made of one, as far as it tells whether the two are the same note. */
final class NoteLikeness {

	private const DIGEST_LENGTH = 16;
	private const TELLING_LINES = 3;
	private const FOR_SAME_PLACE = 0.6;
	private const FOR_SAME_ID = 0.3;

	private readonly string $title;
	private readonly string $name;
	private readonly string $place;
	private readonly string $text;
	/** @var array<string,int> */
	private array $phrases;

	public function __construct( private readonly Lesson $lesson ) {
		$this->title = self::digest( $lesson->fields['title'] );
		[ $this->name, $this->place ] = explode( '-', $lesson->fields['note_file'] ) + [ 1 => '' ];
		$prose = array_flip( array_diff( Schema::coreFields(), [ 'title', 'confidence' ] ) );
		$this->text = mb_strtolower( implode( "\n", array_intersect_key( $lesson->fields, $prose ) ) );
	}

	/** The value of "note_file". Digests, because a path is not for readers. */
	public static function fileOf( string $name, string $path ): string {
		return self::digest( Text::normalise( $name ) ) . '-' . self::digest( $path );
	}

	/** @return string[] What the two share for certain if the note has not moved, or has not changed */
	public function firmKeys(): array {
		return array_filter( [ $this->lesson->id(), $this->place ] );
	}

	/** @return string[] An edit leaves some of these as they were */
	public function looseKeys(): array {
		$lines = array_map( self::digest( ... ), array_unique( array_filter( explode( "\n", $this->text ) ) ) );
		sort( $lines, SORT_STRING );
		return array_filter( [ $this->title, $this->name, ...array_slice( $lines, 0, self::TELLING_LINES ) ] );
	}

	/** @return float How well this note fits that Lesson; 0 if it is another note */
	public function fit( self $earlier ): float {
		$mine = $this->phrases();
		$theirs = $earlier->phrases();
		$shared = count( array_intersect_key( $mine, $theirs ) );
		$ofBoth = $shared / max( 1, count( $mine + $theirs ) );
		$firm = ( $this->place === $earlier->place ? self::FOR_SAME_PLACE : 0 )
			+ ( $this->lesson->id() === $earlier->lesson->id() ? self::FOR_SAME_ID : 0 );
		// Release 1 recorded no file, and took its name for the title of a note without one.
		$sameName = in_array( $earlier->name, [ $this->name, '' ], true );
		$sameTitle = $earlier->title === $this->title || ( $earlier->name === '' && $earlier->title === $this->name );
		// Notes from one template share much text, so the less else agrees, the more of it must.
		$isSame = match ( true ) {
			$firm > 0 => true,
			$sameName && $sameTitle => $shared >= min( count( $mine ), count( $theirs ) ) / 2,
			$sameName || $sameTitle => $ofBoth >= 0.8,
			default => $this->text === $earlier->text,
		};
		return $isSame ? $firm + $ofBoth : 0;
	}

	/** @return array<string,int> Its words and pairs of words, as keys */
	private function phrases(): array {
		if ( !isset( $this->phrases ) ) {
			$words = preg_split( '/[^\p{L}\p{N}]+/u', $this->text, -1, PREG_SPLIT_NO_EMPTY );
			$this->phrases = array_flip( $words );
			for ( $index = 1; $index < count( $words ); $index++ ) {
				$this->phrases["{$words[$index - 1]} $words[$index]"] = $index;
			}
		}
		return $this->phrases;
	}

	private static function digest( string $text ): string {
		return substr( hash( 'sha256', $text ), 0, self::DIGEST_LENGTH );
	}
}
