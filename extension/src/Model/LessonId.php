<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

use Transliterator;

/** Reads and makes Lesson IDs. */
final class LessonId {

	private const LONGEST_SLUG = 56;

	private const INITIALS = [
		'g', 'kk', 'n', 'd', 'tt', 'r', 'm', 'b', 'pp', 's', 'ss', '', 'j', 'jj', 'ch', 'k', 't', 'p', 'h',
	];
	private const VOWELS = [
		'a', 'ae', 'ya', 'yae', 'eo', 'e', 'yeo', 'ye', 'o', 'wa', 'wae',
		'oe', 'yo', 'u', 'wo', 'we', 'wi', 'yu', 'eu', 'ui', 'i',
	];
	private const FINALS = [
		'', 'k', 'k', 'k', 'n', 'n', 'n', 't', 'l', 'k', 'm', 'l', 'l', 'l',
		'p', 'l', 'm', 'p', 'p', 't', 't', 'ng', 't', 't', 'k', 't', 'p', 't',
	];

	/** Accepts the ways people write an ID: with the namespace, with spaces, in upper case or as the page's URL. */
	public static function fromInput( string $input ): string {
		$id = Text::normalise( $input );
		if ( preg_match( '~^https?://.*?(?:/|[?&]title=)Lesson(?::|%3A)([^&#?]*)~i', $id, $url ) ) {
			$id = Text::normalise( urldecode( $url[1] ) );
		}
		return preg_replace( '/[ _]+/', '_', strtolower( preg_replace( '/^Lesson\s*:\s*/i', '', $id ) ) );
	}

	/** A readable ID that the seed keeps apart from others with the same title. */
	public static function generate( string $title, string $seed ): string {
		return self::slug( $title ) . '_' . substr( hash( 'sha256', $seed ), 0, 8 );
	}

	/** The title as a valid ID. */
	public static function slug( string $title ): string {
		$slug = trim( preg_replace( '/[^a-z0-9]+/', '_', self::latin( $title ) ), '_' );
		if ( strlen( $slug ) > self::LONGEST_SLUG ) {
			$slug = substr( $slug, 0, self::LONGEST_SLUG + 1 );
			$slug = substr( $slug, 0, strrpos( $slug, '_' ) ?: self::LONGEST_SLUG );
		}
		return strlen( $slug ) < Schema::definition( 'lesson_id' )['minLength'] ? rtrim( "lesson_$slug", '_' ) : $slug;
	}

	/** The text in lower case, with every letter as ASCII. */
	public static function latin( string $text ): string {
		$latin = preg_replace_callback( '/[가-힣]/u', self::romanise( ... ), Text::normalise( $text ) );
		// Loading ICU's rules takes longer than the rest of a save, and most titles need none.
		if ( preg_match( '/[^\P{L}\x00-\x7F]/u', $latin ) ) {
			$latin = Transliterator::create( 'Any-Latin; Latin-ASCII' )->transliterate( $latin );
		}
		return strtolower( $latin );
	}

	/** Revised Romanization of one syllable, without the sound changes between syllables. */
	private static function romanise( array $match ): string {
		$index = mb_ord( $match[0] ) - mb_ord( '가' );
		$open = intdiv( $index, count( self::FINALS ) );
		return self::INITIALS[intdiv( $open, count( self::VOWELS ) )]
			. self::VOWELS[$open % count( self::VOWELS )]
			. self::FINALS[$index % count( self::FINALS )];
	}
}
