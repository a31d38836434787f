<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use LogicException;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Rules\Stamping;

final class Samples {

	public const ID = 'numa_pinning';
	/** 2026-03-01T09:30:00Z */
	public const NOW = 1772357400;

	public static function core( array $changes = [] ): array {
		return $changes + [ 'confidence' => 'medium' ] + array_combine( Schema::coreFields(), Schema::coreFields() );
	}

	public static function evidence( array $changes = [] ): array {
		return $changes
			+ [ 'evidence_id' => 'e1', 'citation' => 'Run log', 'kind' => 'log', 'verification_basis' => 'full_text' ];
	}

	public static function receipt( array $changes = [] ): array {
		return $changes + [
			'evidence_id' => 'e1',
			'verification_basis' => 'full_text',
			'source_identity' => 'run.log',
			'source_sha256' => str_repeat( 'a', 64 ),
			'source_locator' => 'lines 1-9',
			'coverage' => 'all',
			'outcome' => 'supports',
			'claim_fields' => Schema::claimFields(),
		];
	}

	/** A valid Lesson that "Agent" saved an hour before NOW. */
	public static function lesson( array $changes = [] ): Lesson {
		$draft = Lesson::fromArray( self::core( $changes ) + [ 'citations' => [ self::evidence() ] ] );
		return ( new Stamping( null, 'Agent', self::NOW - 3600 ) )->complete( $draft, self::ID );
	}

	/** @return string[] "field name" of each problem */
	public static function faults( iterable $problems ): array {
		return array_map( static fn ( Problem $problem ) => "$problem->field $problem->name", [ ...$problems ] );
	}

	/** @return string The refusal's code and faults */
	public static function refusalOf( callable $work ): string {
		try {
			$work();
		} catch ( Refusal $refusal ) {
			return $refusal->getMessage();
		}
		throw new LogicException( 'Nothing was refused' );
	}

	public static function cases( string $name ): array {
		$cases = json_decode( file_get_contents( __DIR__ . "/../cases/$name.json" ), true );
		return array_map( static fn ( array $case ) => [ $case ], array_column( $cases, null, 'name' ) );
	}
}
