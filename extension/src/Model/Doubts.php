<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** The one rule for the warnings that Lessons cast on each other. */
final class Doubts {

	public const RELATIONS = [ 'supersedes', 'contradicts', 'depends_on' ];

	private const MOST_CAUSES = 20;

	/**
	 * @param string[][] $relations Each is a source, one of RELATIONS, and a target that exists
	 * @param string[] $contradicted The Lessons that their own receipts contradict
	 * @return array<string,array<string,string[]>> By Lesson and warning, the first few Lessons behind it
	 */
	public static function of( array $relations, array $contradicted ): array {
		$sources = array_fill_keys( self::RELATIONS, [] );
		usort( $relations, static fn ( array $a, array $b ) => strcmp( $a[0], $b[0] ) );
		foreach ( $relations as [ $from, $relation, $to ] ) {
			$sources[$relation][$to][] = $from;
		}
		$doubts = [];
		foreach ( Schema::root()['x-flag-on-target'] as $relation => $flag ) {
			foreach ( $sources[$relation] as $id => $others ) {
				$doubts[$id][$flag] = array_slice( $others, 0, self::MOST_CAUSES );
			}
		}
		$doubted = array_unique( array_map( 'strval', [ ...array_keys( $doubts ), ...$contradicted ] ) );
		sort( $doubted, SORT_STRING );
		foreach ( self::dependents( $doubted, $sources['depends_on'] ) as $id => $causes ) {
			$doubts[$id]['rests_on_doubt'] = $causes;
		}
		foreach ( self::onCycles( $sources['supersedes'] ) as $id ) {
			$doubts[$id]['supersedes_cycle'] = [];
		}
		return $doubts;
	}

	/** @return array<string,string[]> For each Lesson, the doubted others that it reaches */
	private static function dependents( array $doubted, array $dependentsOf ): array {
		$causes = [];
		foreach ( $doubted as $cause ) {
			$seen = [ $cause => true ];
			for ( $waiting = [ $cause ]; $waiting; ) {
				foreach ( $dependentsOf[array_pop( $waiting )] ?? [] as $id ) {
					// What depends on a Lesson with a full list has had those causes too.
					if ( !isset( $seen[$id] ) && count( $causes[$id] ?? [] ) < self::MOST_CAUSES ) {
						$seen[$id] = true;
						$causes[$id][] = $cause;
						$waiting[] = $id;
					}
				}
			}
		}
		return $causes;
	}

	/** @return array<string|int> The members of every strongly connected component, found as Kosaraju does */
	private static function onCycles( array $edges ): array {
		$reversed = $finished = $seen = $members = [];
		foreach ( $edges as $from => $targets ) {
			foreach ( $targets as $to ) {
				$reversed[$to][] = $from;
			}
			self::explore( $from, $edges, $seen, $finished );
		}
		$seen = [];
		foreach ( array_reverse( $finished ) as $id ) {
			$component = [];
			self::explore( $id, $reversed, $seen, $component );
			array_push( $members, ...( count( $component ) > 1 ? $component : [] ) );
		}
		return $members;
	}

	private static function explore( string|int $id, array $edges, array &$seen, array &$finished ): void {
		if ( !isset( $seen[$id] ) ) {
			$seen[$id] = true;
			foreach ( $edges[$id] ?? [] as $next ) {
				self::explore( $next, $edges, $seen, $finished );
			}
			$finished[] = $id;
		}
	}
}
