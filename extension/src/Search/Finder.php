<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\Time;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;

/** Finds Lessons by the adapter's ranking or, while it is away, by reading the newest ones. */
final class Finder {

	public const LONGEST_QUERY = 500;
	public const MOST_SCANNED = 2000;

	private const MOST_CANDIDATES = 500;
	private const MOST_SCANNED_BYTES = 16 * 1024 * 1024;
	private const BATCH = 100;
	/** The adapter follows changes about once a second, so it may not know the very latest. */
	private const CATCH_UP_SECONDS = 3;

	private bool $ranked = true;

	public function __construct(
		private readonly AdapterRanking $adapter,
		private readonly Catalog $catalog,
		private readonly LessonStore $store
	) {
	}

	/** @return array<string,string> What a search looks at, by field */
	public static function searchable( Lesson $lesson ): array {
		$fields = array_diff( [ ...Schema::coreFields(), 'id' ], [ 'confidence' ] );
		return array_intersect_key( $lesson->fields, array_flip( $fields ) )
			+ [ 'citations' => implode( "\n", array_column( $lesson->citations, 'citation' ) ) ];
	}

	/** @return string[] IDs, best first */
	public function search( string $query, array $filters = [] ): array {
		$ids = $this->adapter->ask( [ 'query' => $query, 'limit' => self::MOST_CANDIDATES ] );
		$this->ranked = $ids !== null;
		if ( $ids === null ) {
			return $this->scan( $query, $this->catalog->newest( $filters, self::MOST_SCANNED ) );
		}
		$latest = $this->catalog->updatedSince( Time::format( time() - self::CATCH_UP_SECONDS ), self::BATCH );
		return $this->catalog->keep( [ ...$ids, ...$this->scan( $query, array_diff( $latest, $ids ) ) ], $filters );
	}

	/** Whether the last search had the adapter's ranking. */
	public function wasRanked(): bool {
		return $this->ranked;
	}

	/**
	 * @param array<string,string> $fields Some core fields of a draft
	 * @return array<string,string> Titles by ID, closest first
	 */
	public function similar( array $fields, int $limit ): array {
		$ids = $this->adapter->ask( [ 'similar_to' => (object)$fields, 'limit' => $limit ] )
			?? $this->scan( $fields['title'] ?? '', $this->catalog->newest( [], self::BATCH ) );
		return $this->titled( array_slice( $ids, 0, $limit ) );
	}

	/** @return array<string,string> Titles by ID, for text that is still being typed */
	public function complete( string $text, int $limit ): array {
		$ranked = $text === '' ? [] : $this->adapter->ask( [ 'query' => $text, 'limit' => $limit ] ) ?? [];
		return array_slice( $this->catalog->containing( $text, $limit ) + $this->titled( $ranked ), 0, $limit, true );
	}

	private function titled( array $ids ): array {
		$titles = array_filter( $this->catalog->titles( $ids ), 'strlen' );
		return array_replace( array_intersect_key( array_flip( $ids ), $titles ), $titles );
	}

	/** @return string[] Those that hold the most words first, then those with them in the title */
	private function scan( string $query, array $ids ): array {
		$terms = new Terms( $query );
		$scores = [];
		foreach ( array_chunk( $this->store->fitting( $ids, self::MOST_SCANNED_BYTES ), self::BATCH ) as $batch ) {
			foreach ( $this->store->findAll( $batch ) as $stored ) {
				$found = $stored->lesson ? $terms->countIn( implode( "\n", self::searchable( $stored->lesson ) ) ) : 0;
				if ( $found ) {
					$inTitle = $terms->countIn( $stored->lesson->fields['title'] );
					$scores[] = [ $found, $inTitle, $stored->revisionId, $stored->id ];
				}
			}
		}
		rsort( $scores );
		return array_column( $scores, 3 );
	}
}
