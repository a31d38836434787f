<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use RecursiveDirectoryIterator;
use RecursiveIteratorIterator;
use RegexIterator;

final class MessagesTest extends TestCase {

	private const EXTENSION = __DIR__ . '/../../extension';

	private static function messages( string $language ): array {
		return array_diff_key(
			json_decode( file_get_contents( self::EXTENSION . "/i18n/$language.json" ), true ),
			[ '@metadata' => 1 ]
		);
	}

	private static function parameters( string $message ): array {
		preg_match_all( '/\$\d/', $message, $found );
		return array_count_values( array_unique( $found[0] ) );
	}

	public function testEveryMessageIsTranslatedAndDocumented(): void {
		$english = self::messages( 'en' );
		$this->assertEqualsCanonicalizing( array_keys( $english ), array_keys( self::messages( 'qqq' ) ) );
		$this->assertEquals(
			array_map( self::parameters( ... ), $english ),
			array_map( self::parameters( ... ), self::messages( 'ko' ) )
		);
	}

	/** Such a particle's form depends on the word before it, so a parameter needs a noun after it. */
	public function testNoKoreanParticleIsLeftOpenOrGuessed(): void {
		$particle = '(?:은|는|이|가|을|를|과|와|으|로)';
		$open = "$particle\\/$particle|\\($particle+\\)";
		$guessed = '\$\d[\'"’”]?' . $particle;
		$this->assertSame( [], preg_grep( "/$open|$guessed/u", self::messages( 'ko' ) ) );
	}

	public function testEveryProblemHasAMessage(): void {
		$known = self::messages( 'en' );
		$files = new RecursiveIteratorIterator( new RecursiveDirectoryIterator( self::EXTENSION ) );
		foreach ( new RegexIterator( $files, '/\.php$/' ) as $file ) {
			$source = file_get_contents( (string)$file );
			preg_match_all( "/(?:new Problem\\(|Refusal::of\\( [^,]+,)\\s+'([a-z-]+)'/", $source, $found );
			foreach ( $found[1] as $name ) {
				$this->assertArrayHasKey( "s3rm-problem-$name", $known );
			}
		}
	}
}
