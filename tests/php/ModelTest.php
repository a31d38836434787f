<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Model\Digest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Text;
use S3ResearchMemory\Model\Time;
use S3ResearchMemory\Model\Verdicts;

final class ModelTest extends TestCase {

	public static function provideText(): array {
		return [
			'line ends' => [ "a\r\nb\rc\n", "a\nb\nc" ],
			'decomposed Hangul' => [ "\u{1112}\u{1161}\u{11AB}", '한' ],
			'control characters' => [ "a\x00\x1B[0m\x7F\u{85}\tb", "a[0m\tb" ],
			'a mark that removal brings to its letter' => [ "e\x00\u{301}", 'é' ],
			'outer white space only' => [ "\u{3000}\u{A0} a  \n  b \u{2028}\n", "a  \n  b" ],
			'joiners stay' => [ "👩\u{200D}🔬", "👩\u{200D}🔬" ],
			'a long inner gap' => [ 'a' . str_repeat( ' ', 900000 ) . 'b ', 'a' . str_repeat( ' ', 900000 ) . 'b' ],
		];
	}

	/** @dataProvider provideText */
	public function testNormalisationIsStable( string $input, string $expected ): void {
		$this->assertSame( $expected, Text::normalise( $input ) );
		$this->assertSame( $expected, Text::normalise( $expected ) );
	}

	public function testTimesNeedAZoneAndARealDate(): void {
		$this->assertSame( '2026-03-01T09:30:00Z', Time::normalise( '2026-03-01 18:30:00.25+09:00' ) );
		$this->assertNull( Time::parse( '2026-03-01T09:30:00' ) );
		$this->assertNull( Time::parse( '2026-02-30T09:30:00Z' ) );
	}

	public static function provideDigests(): array {
		return Samples::cases( 'digests' );
	}

	/** @dataProvider provideDigests */
	public function testDigestVectors( array $case ): void {
		$digest = $case['of'] === 'content'
			? Digest::ofContent( Lesson::fromArray( $case['value'] ) )
			: Digest::ofEvidence( Lesson::fromArray( [ 'citations' => [ $case['value'] ] ] )->citations[0] );
		$this->assertSame( $case['sha256'], $digest );
	}

	public function testIdsAreReadAsPeopleWriteThem(): void {
		foreach ( [
			' Lesson:Site Roadmap',
			'SITE_ROADMAP',
			'http://127.0.0.1:8081/index.php?title=Lesson:site_roadmap&oldid=3',
			'https://wiki.example/index.php/Lesson%3Asite%20roadmap#Evidence',
		] as $input ) {
			$this->assertSame( 'site_roadmap', LessonId::fromInput( $input ) );
		}
	}

	public function testSlugsAreReadableAndValid(): void {
		$this->assertSame( 'gpu_daeyeokpok_byeongmok', LessonId::slug( 'GPU 대역폭 병목!' ) );
		$this->assertSame( 'cafe_i_o', LessonId::slug( 'Café I/O' ) );
		$this->assertSame( 'lesson', LessonId::slug( '🙂' ) );
		$this->assertSame( 'lesson_c', LessonId::slug( 'C++' ) );
		foreach ( [ str_repeat( '뷁', 200 ), str_repeat( 'word ', 40 ) ] as $title ) {
			$this->assertMatchesRegularExpression(
				'/^(?=.{3,80}$)[a-z0-9]+(_[a-z0-9]+)*$/', LessonId::generate( $title, 'a' )
			);
		}
		$this->assertNotSame( LessonId::generate( 'C++ heaps', 'op1' ), LessonId::generate( 'C# heaps', 'op2' ) );
	}

	public function testCorrectingEvidenceEndsItsVerdictButNotAContradiction(): void {
		$lesson = Samples::lesson( [ 'verifications' => [ Samples::receipt( [ 'outcome' => 'contradicts' ] ) ] ] );
		$this->assertSame( 'contradicts', ( new Verdicts( $lesson ) )->verdict( $lesson->citations[0] ) );

		$corrected = $lesson->with( [ 'citations' => [ [ 'note' => 'another run' ] + $lesson->citations[0] ] ] );
		$verdicts = new Verdicts( $corrected );
		$this->assertSame( 'unverified', $verdicts->verdict( $corrected->citations[0] ) );
		$this->assertSame( [ 'contradicted' ], $verdicts->flags() );

		$rechecked = $corrected->withEntry( 'verifications', Samples::receipt( [ 'outcome' => 'inconclusive' ] ) );
		$this->assertSame( [], ( new Verdicts( $rechecked ) )->flags() );
	}

	public function testHighConfidenceIsUnbackedUntilEveryClaimIsSupported(): void {
		$flags = static fn ( array $receipt ) => ( new Verdicts(
			Samples::lesson( [ 'confidence' => 'high', 'verifications' => [ Samples::receipt( $receipt ) ] ] )
		) )->flags();
		$this->assertSame( [], $flags( [ 'verification_basis' => 'official_abstract' ] ) );
		$this->assertSame( [ 'unbacked' ], $flags( [ 'claim_fields' => [ 'observation', 'interpretation' ] ] ) );
		$this->assertSame( [ 'unbacked' ], $flags( [ 'verification_basis' => 'partial_source' ] ) );
	}
}
