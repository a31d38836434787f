<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use Normalizer;
use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Model\Text;

final class CombiningMarksTest extends TestCase {

	public function testLongRunsNormaliseExactlyAsIcuHasThem(): void {
		mt_srand( 1 );
		$marks = [ 0x301, 0x316, 0x308, 0x323, 0x344, 0x345, 0xF73, 0x5B0, 0x3099, 0x10EFD, 0x34F, 0xB47, 0xB3E ];
		for ( $round = 0; $round < 200; $round++ ) {
			$text = [ 'a', 'ᾂ', 'か', '한' ][$round % 4];
			for ( $left = mt_rand( 20, 300 ); $left; $left-- ) {
				$text .= mb_chr( $marks[mt_rand( 0, $round % count( $marks ) )] );
			}
			$this->assertSame( Normalizer::normalize( $text ), Text::normalise( $text ) );
		}
	}
}
