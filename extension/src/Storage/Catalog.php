<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Neighbour;
use S3ResearchMemory\Model\Schema;
use Wikimedia\Rdbms\IConnectionProvider;
use Wikimedia\Rdbms\IExpression;
use Wikimedia\Rdbms\LikeValue;
use Wikimedia\Rdbms\SelectQueryBuilder;

/** What the derived tables say about many Lessons at once. */
final class Catalog {

	/** The columns that a list can be filtered by, under the filter's name. */
	public const FACETS = [ 'confidence' => 'sl_confidence', 'record_origin' => 'sl_origin', 'author' => 'sl_author' ];
	public const STATES = [ 'needs_evidence', 'unbacked', 'contradicted', 'superseded', 'damaged' ];

	public function __construct( private readonly IConnectionProvider $databases ) {
	}

	/** @return array<string,string> The title of each Lesson that exists; empty for a damaged one */
	public function titles( array $ids ): array {
		return $ids ? $this->titlesOf( $this->from( 's3rm_lesson' )->where( [ 'sl_id' => $ids ] ) ) : [];
	}

	/** @return array<string,string> The titles of recent Lessons whose ID or title holds the text */
	public function containing( string $text, int $limit ): array {
		$db = $this->databases->getPrimaryDatabase();
		$like = static fn ( string $part ) => new LikeValue( $db->anyString(), $part, $db->anyString() );
		return $this->titlesOf( $this->newestFirst( [] )->limit( $limit )->where(
			$db->expr( 'sl_id', IExpression::LIKE, $like( strtr( strtolower( $text ), ' ', '_' ) ) )
				->or( 'sl_title', IExpression::LIKE, $like( $text ) )
		) );
	}

	/** @return Neighbour[] Outgoing relations first */
	public function neighbours( Lesson $lesson ): array {
		$titles = $this->titles( array_column( $lesson->relations, 'to_lesson' ) );
		$neighbours = [];
		foreach ( $lesson->relations as $entry ) {
			[ 'to_lesson' => $id, 'relation' => $relation, 'note' => $note ] = $entry;
			$neighbours[] = new Neighbour( $id, $titles[$id] ?? null, $relation, false, $note, $entry );
		}
		$rows = $this->from( 's3rm_relation' )->select( [ 'sr_from', 'sr_relation', 'sr_note', 'sl_title' ] )
			->join( 's3rm_lesson', null, 'sl_id = sr_from' )->where( [ 'sr_to' => $lesson->id() ] )
			->orderBy( [ 'sr_relation', 'sr_from' ] )->fetchResultSet();
		foreach ( $rows as $row ) {
			if ( !Schema::isSymmetric( $row->sr_relation ) || !$lesson->relation( $row->sr_relation, $row->sr_from ) ) {
				$neighbours[] = new Neighbour( $row->sr_from, $row->sl_title, $row->sr_relation, true, $row->sr_note );
			}
		}
		return $neighbours;
	}

	/** @return array<string,string[]> The flags that other Lessons' relations put on each */
	public function flagsFromOthers( array $ids ): array {
		$flagOf = Schema::root()['x-flag-on-target'];
		$rows = $ids ? $this->from( 's3rm_relation' )->select( [ 'sr_to', 'sr_relation' ] )->distinct()
			->where( [ 'sr_to' => $ids, 'sr_relation' => array_keys( $flagOf ) ] )->fetchResultSet() : [];
		$flags = [];
		foreach ( $rows as $row ) {
			$flags[$row->sr_to][] = $flagOf[$row->sr_relation];
		}
		return $flags;
	}

	/**
	 * @param array<string,string> $filters Facets, and "state"
	 * @return string[] IDs, last updated first
	 */
	public function newest( array $filters, int $limit, int $offset = 0 ): array {
		return $this->newestFirst( $filters )->select( 'sl_id' )->limit( $limit )->offset( $offset )
			->fetchFieldValues();
	}

	/** @return string[] IDs */
	public function updatedSince( string $time, int $limit ): array {
		return $this->newestFirst( [] )->select( 'sl_id' )->limit( $limit )
			->where( $this->databases->getPrimaryDatabase()->expr( 'sl_updated', '>=', $time ) )->fetchFieldValues();
	}

	public function count( array $filters ): int {
		return (int)$this->matching( $filters )->select( 'COUNT(*)' )->fetchField();
	}

	/** @return string[] Those of the IDs that pass the filters, in the same order */
	public function keep( array $ids, array $filters ): array {
		$kept = $ids ? $this->matching( $filters )->select( 'sl_id' )->where( [ 'sl_id' => $ids ] )
			->fetchFieldValues() : [];
		return array_values( array_intersect( $ids, $kept ) );
	}

	/** @return string[] */
	public function authors( int $limit ): array {
		return $this->matching( [] )->select( 'sl_author' )->distinct()->orderBy( 'sl_author' )->limit( $limit )
			->fetchFieldValues();
	}

	private function newestFirst( array $filters ): SelectQueryBuilder {
		return $this->matching( $filters )->orderBy( [ 'sl_updated', 'sl_revision' ], SelectQueryBuilder::SORT_DESC );
	}

	private function matching( array $filters ): SelectQueryBuilder {
		$state = $filters['state'] ?? '';
		$query = $this->from( 's3rm_lesson' )->where( [ 'sl_sound' => (int)( $state !== 'damaged' ) ] );
		foreach ( array_intersect_key( $filters, self::FACETS ) as $facet => $value ) {
			$query->where( [ self::FACETS[$facet] => $value ] );
		}
		return $query->where( match ( $state ) {
			'needs_evidence' => [ 'sl_evidence_count = 0 OR sl_unbacked = 1' ],
			'unbacked' => [ 'sl_unbacked' => 1 ],
			'contradicted' => [ 'sl_contradicted = 1 OR ' . $this->flaggedByOthers( $state ) ],
			'superseded' => [ $this->flaggedByOthers( $state ) ],
			default => [],
		} );
	}

	private function flaggedByOthers( string $flag ): string {
		$relation = array_search( $flag, Schema::root()['x-flag-on-target'], true );
		$targets = $this->from( 's3rm_relation' )->select( 'sr_to' )->where( [ 'sr_relation' => $relation ] );
		return "sl_id IN ({$targets->getSQL()})";
	}

	private function titlesOf( SelectQueryBuilder $query ): array {
		$rows = iterator_to_array( $query->select( [ 'sl_id', 'sl_title' ] )->fetchResultSet() );
		return array_column( $rows, 'sl_title', 'sl_id' );
	}

	private function from( string $table ): SelectQueryBuilder {
		return $this->databases->getPrimaryDatabase()->newSelectQueryBuilder()->from( $table )->caller( self::class );
	}
}
