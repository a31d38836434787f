<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Signing\Keys;
use S3ResearchMemory\Signing\OperationRecord;
use S3ResearchMemory\Signing\Seal;
use S3ResearchMemory\Signing\SignedRequest;

final class SigningTest extends TestCase {

	private const REFUSED = 'bad_signature: signature signature';

	public static function provideSignatures(): array {
		return Samples::cases( 'signatures' );
	}

	/** @dataProvider provideSignatures */
	public function testEverySignedFieldCounts( array $case ): void {
		$fields = array_values( array_diff_key( $case, [ 'name' => 1, 'key' => 1 ] ) );
		$signed = new SignedRequest( ...$fields );
		$signed->verify( new Keys( $case['key'] ) );

		foreach ( $fields as $index => $value ) {
			$altered = new SignedRequest( ...array_replace( $fields, [ $index => $value . '1' ] ) );
			$this->assertSame(
				self::REFUSED, Samples::refusalOf( static fn () => $altered->verify( new Keys( $case['key'] ) ) )
			);
		}
		foreach ( [ new Keys( '' ), new Keys( 'new', [ $case['key'] ] ) ] as $keys ) {
			$this->assertSame( self::REFUSED, Samples::refusalOf( static fn () => $signed->verify( $keys ) ) );
		}
	}

	private static function sealed( string $reason, string $operationId = 'op' ): OperationRecord {
		$record = new OperationRecord( 'S3R', 'revise', $operationId, str_repeat( 'd', 22 ), $reason );
		return ( new Seal( new Keys( 'old' ) ) )->apply( $record, 'abc', 'parent', 'text' );
	}

	public function testASealCoversTitleTextsAndSummaryAndOutlivesItsKey(): void {
		$record = self::sealed( 'why' );
		$seal = new Seal( new Keys( 'new', [ 'old' ] ) );
		$this->assertTrue( $seal->holds( $record, 'abc', 'parent', 'text' ) );
		$this->assertFalse( $seal->holds( $record, 'abd', 'parent', 'text' ) );
		$this->assertFalse( $seal->holds( $record, 'abc', 'parentt', 'ext' ) );
		$this->assertFalse( $seal->holds( $record, 'abc', 'parent', 'texT' ) );
		$this->assertFalse( ( new Seal( new Keys( 'new' ) ) )->holds( $record, 'abc', 'parent', 'text' ) );

		$summary = $record->toSummary();
		foreach ( str_split( $summary ) as $index => $character ) {
			$altered = OperationRecord::fromSummary(
				substr_replace( $summary, $character === 'a' ? 'b' : 'a', $index, 1 )
			);
			$this->assertFalse( $altered && $seal->holds( $altered, 'abc', 'parent', 'text' ), "character $index" );
		}
	}

	public function testAnyReasonSurvivesItsSummary(): void {
		foreach ( [ '[[x]] /* y */ z', 'a*\\/b', 'R&D &amp; &#91; &\\', 'ends in *', '*/', '한글 &한;' ] as $reason ) {
			$summary = self::sealed( $reason )->toSummary();
			$this->assertSame( $reason, OperationRecord::fromSummary( $summary )->reason );
			$this->assertSame( 1, substr_count( $summary, '*/' ) );
			$this->assertSame( $summary, html_entity_decode( $summary ) );
		}
	}

	public function testTheLongestOrdinaryRecordFitsASummary(): void {
		$summary = self::sealed( str_repeat( '가', 300 ), str_repeat( 'o', 128 ) )->toSummary();
		$this->assertLessThanOrEqual( 500, mb_strlen( $summary ) );
	}

	public function testImitationsAreRecognised(): void {
		$summary = self::sealed( 'why' )->toSummary();
		$this->assertTrue( OperationRecord::isImitatedBy( "see $summary" ) );
		$this->assertTrue( OperationRecord::isImitatedBy( str_replace( '/*', '&#47;*', $summary ) ) );
		$this->assertFalse( OperationRecord::isImitatedBy( 'S3W /* Evidence */ fixed a typo' ) );
	}
}
