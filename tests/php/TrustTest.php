<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Model\Claims;
use S3ResearchMemory\Model\Doubts;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Readings;
use S3ResearchMemory\Model\Save;
use S3ResearchMemory\Model\Trust;
use S3ResearchMemory\Rules\Quotes;
use S3ResearchMemory\Rules\Stamping;

final class TrustTest extends TestCase {

	private const ADVICE = [ 'claim_fields' => [ 'reusable_lesson' ] ];
	private const REWRITE = [ 'reusable_lesson' => 'The opposite' ];
	private const CITING = [ 'revision_basis' => [ 'e1' ] ];

	private Lesson $lesson;
	private Readings $readings;
	private int $revision = 1;
	private int $time = Samples::NOW;

	protected function setUp(): void {
		$evidence = [ Samples::evidence(), Samples::evidence( [ 'evidence_id' => 'e2' ] ) ];
		$this->lesson = Samples::lesson( [ 'citations' => $evidence ] );
		$this->readings = new Readings();
	}

	/** @param array[] $steps Each an action, its values, and optionally the seconds that passed before it */
	private function play( array $steps ): void {
		foreach ( $steps as $step ) {
			[ $action, $values, $seconds ] = $step + [ 2 => 1 ];
			$this->time += $seconds;
			$draft = in_array( $action, [ 'verify', 'by-hand' ], true )
				? $this->lesson->withEntry( 'verifications', Samples::receipt( $values ) )
				: $this->lesson->with( $values );
			$new = ( new Stamping( $this->lesson, 'Agent', $this->time ) )->complete( $draft, Samples::ID );
			$save = new Save( $this->lesson, $this->revision, $new, ++$this->revision, $this->time, $action );
			[ $this->lesson, $this->readings ] = [ $new, $this->readings->after( $save ) ];
		}
	}

	private function trust( array $files = [] ): Trust {
		return ( new Claims( $this->lesson, $this->readings, $files ) )->trust();
	}

	public static function provideHistories(): array {
		$supports = [ 'verify', self::ADVICE ];
		$contradicts = [ 'verify', [ 'outcome' => 'contradicts' ] + self::ADVICE ];
		$revise = [ 'revise', self::REWRITE + self::CITING ];
		$glance = [ 'verification_basis' => 'metadata_only' ];
		$corrected = [
			'citations' => [ Samples::evidence( [ 'note' => 'New' ] ), Samples::evidence( [ 'evidence_id' => 'e2' ] ) ],
		];
		return [
			'no receipt' => [ [], 'unchecked', 'unverified' ],
			'supported' => [ [ $supports ], 'checked', 'supports' ],
			'only glanced at' => [ [ [ 'verify', $glance ] ], 'unchecked', 'supports' ],
			'confidence raised' => [ [ $supports, [ '', [ 'confidence' => 'high' ] ] ], 'checked', 'supports' ],
			'rewritten by a person' => [ [ $supports, [ '', self::REWRITE ] ], 'changed', 'unverified' ],
			'rewritten and put back' => [
				[ $supports, [ '', self::REWRITE ], [ '', [ 'reusable_lesson' => 'reusable_lesson' ] ] ],
				'checked', 'supports',
			],
			'verify, then revise' => [ [ $supports, $revise ], 'checked', 'supports' ],
			'revised after an hour' => [ [ $supports, [ ...$revise, 3601 ] ], 'changed', 'unverified' ],
			'revised twice' => [
				[ $supports, $revise, [ 'revise', [ 'reusable_lesson' => 'A third' ] ] ], 'changed', 'unverified',
			],
			'revised on other evidence' => [
				[ $supports, [ 'revise', self::REWRITE + [ 'revision_basis' => [ 'e2' ] ] ] ], 'changed', 'unverified',
			],
			'a core field changed in between' => [
				[ $supports, [ '', [ 'title' => 'Other' ] ], $revise ], 'changed', 'unverified',
			],
			'topics changed in between' => [
				[ $supports, [ '', [ 'topics' => [ 'NUMA' ] ] ], $revise ], 'checked', 'supports',
			],
			'revised on a receipt that is no verify' => [
				[ [ 'by-hand', self::ADVICE ], $revise ], 'changed', 'unverified',
			],
			'release 1 revised at low confidence' => [
				[ $supports, [ 'revise', self::REWRITE + [ 'confidence' => 'low' ] ] ], 'changed', 'unverified',
			],
			'release 1 revised at medium' => [ [ $supports, [ 'revise', self::REWRITE ] ], 'checked', 'supports' ],
			'evidence corrected' => [ [ $supports, [ '', $corrected ] ], 'unchecked', 'unverified' ],
			'another field checked later' => [
				[ $supports, [ 'verify', [ 'claim_fields' => [ 'observation' ] ] ] ], 'checked', 'supports',
			],
			'contradicted' => [ [ $supports, $contradicts ], 'disputed', 'contradicts' ],
			'contradicted, and another field supported' => [
				[ $contradicts, [ 'verify', [ 'claim_fields' => [ 'observation' ] ] ] ], 'disputed', 'supports',
			],
			'contradicted, then glanced at' => [
				[ $contradicts, [ 'verify', [ 'outcome' => 'inconclusive' ] + $glance ] ], 'disputed', 'inconclusive',
			],
			'contradicted, then read again' => [ [ $contradicts, $supports ], 'checked', 'supports' ],
			'contradicted, and supported by other evidence' => [
				[ $contradicts, [ 'verify', [ 'evidence_id' => 'e2' ] ] ], 'disputed', 'contradicts',
			],
			'contradicted, then corrected' => [ [ $contradicts, $revise ], 'unchecked', 'contradicts' ],
		];
	}

	/** @dataProvider provideHistories */
	public function testAStateAlsoSurvivesAnExport( array $steps, string $state, string $verdict ): void {
		$this->play( $steps );
		$trust = $this->trust();
		$this->assertSame( [ $state, $verdict ], [ $trust->claims['reusable_lesson'], $trust->verdicts['e1'] ] );

		$this->lesson = $this->readings->writtenInto( $this->lesson );
		$this->readings = Readings::withoutHistory( $this->lesson );
		$this->assertSame( $trust->summary(), $this->trust()->summary() );
	}

	public function testAKeptFileMustHaveTheHashThatWasChecked(): void {
		$this->play( [ [ 'verify', [] ], [ '', [ 'confidence' => 'high' ] ] ] );
		$this->assertSame( [], $this->trust( [ 'e1' => str_repeat( 'a', 64 ) ] )->warnings );
		foreach ( [ null, str_repeat( 'b', 64 ) ] as $hash ) {
			$trust = $this->trust( [ 'e1' => $hash ] );
			$this->assertSame( [ 'unbacked', 'source_changed' ], $trust->summary()['warnings'] );
			$this->assertSame( 'unverified', $trust->verdicts['e1'] );
		}
	}

	public function testDoubtSpreadsAlongDependenciesAndCyclesAreNamed(): void {
		$relations = array_map( static fn ( string $line ) => explode( ' ', $line ), [
			'top depends_on middle', 'middle depends_on old', 'new supersedes old', 'top depends_on 123',
			'123 depends_on top', 'one supersedes two', 'two supersedes one', 'two supersedes new',
		] );
		$this->assertEquals( [
			'old' => [ 'superseded' => [ 'new' ] ],
			'new' => [ 'superseded' => [ 'two' ] ],
			'middle' => [ 'rests_on_doubt' => [ 'old' ] ],
			'top' => [ 'rests_on_doubt' => [ '123', 'old' ] ],
			'123' => [ 'rests_on_doubt' => [ 'old' ] ],
			'one' => [ 'superseded' => [ 'two' ], 'supersedes_cycle' => [] ],
			'two' => [ 'superseded' => [ 'one' ], 'supersedes_cycle' => [] ],
		], Doubts::of( $relations, [ '123' ] ) );
	}

	public function testALongChainOfDoubtedLessonsNamesFewCauses(): void {
		$relations = array_map( static fn ( int $n ) => [ "n$n", 'depends_on', 'n' . ( $n + 1 ) ], range( 0, 1999 ) );
		$doubts = Doubts::of( $relations, array_column( $relations, 2 ) );
		$this->assertCount( 2000, $doubts );
		$this->assertCount( 20, $doubts['n0']['rests_on_doubt'] );
	}

	public function testAQuoteIsFoundWhateverItsWhiteSpace(): void {
		$log = "\n\nepoch 1\r\n 10%\r 99%\n\e[31mp99  지연\n\n\t41 ms\e[0m\ndone";
		$quotes = [ 'epoch 1' => '3-3', '99%' => '4-4', 'p99 지연 41 ms' => '5-7', 'done' => '8-8', '42 ms' => null ];
		foreach ( $quotes as $quote => $lines ) {
			$this->assertSame( $lines, Quotes::find( $quote, $log ), $quote );
		}
	}
}
