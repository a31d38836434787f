<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Model\Merge;

final class MergeTest extends TestCase {

	/** @param array<string,string> $notes By evidence ID */
	private static function side( array $notes ): array {
		return [ 'citations' => array_map(
			static fn ( string $id, string $note ) => [ 'evidence_id' => $id, 'note' => $note ],
			array_keys( $notes ),
			$notes
		) ];
	}

	public function testEntriesAreAddedChangedAndRemovedIndependently(): void {
		$merge = new Merge();
		$merged = $merge->lessons(
			self::side( [ 'a' => '1', 'b' => '1', 'c' => '1', 'd' => '1' ] ),
			self::side( [ 'a' => 'mine', 'b' => '1', 'd' => '1', '' => 'new' ] ),
			self::side( [ 'a' => '1', 'b' => 'theirs', 'c' => '1', 'e' => '1' ] )
		);
		$this->assertSame( self::side( [ 'a' => 'mine', 'b' => 'theirs', 'e' => '1', '' => 'new' ] ), $merged );
		$this->assertSame( [], $merge->clashes() );
	}

	public function testRemovingWhatTheOtherChangedIsAClashThatEitherCanWin(): void {
		$sides = [
			self::side( [ 'a' => '1', 'b' => '1' ] ),
			self::side( [ 'b' => 'mine' ] ),
			self::side( [ 'a' => 'theirs' ] ),
		];
		$open = new Merge();
		$open->lessons( ...$sides );
		$this->assertCount( 2, $open->clashes() );
		$this->assertFalse( $open->isSettled() );
		foreach ( [ Merge::MINE => $sides[1], Merge::THEIRS => $sides[2] ] as $side => $expected ) {
			$merge = new Merge( array_fill_keys( array_keys( $open->clashes() ), $side ) );
			$this->assertSame( $expected, $merge->lessons( ...$sides ) );
			$this->assertTrue( $merge->isSettled() );
		}
	}
}
