<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Review;

use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Search\AdapterRanking;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\ReviewQueue;
use Wikimedia\ObjectCache\BagOStuff;

/** Finds pairs of Lessons that read alike, by the comparison that warns the writer of a new one. */
final class Duplicates {

	/** A copy scores 1. The form's "similar" begins at 0.25, which Lessons on one subject often reach. */
	private const LEAST_SCORE = 0.5;
	private const MOST_TWINS = 3;
	/** Of each field: enough to tell a copy, and far below the adapter's limit on a request. */
	private const MOST_CHARACTERS = 2000;

	public function __construct(
		private readonly AdapterRanking $adapter,
		private readonly BagOStuff $cache,
		private readonly LessonStore $store,
		private readonly Catalog $catalog,
		private readonly ReviewQueue $queue
	) {
	}

	/**
	 * Compares some of the last updated Lessons with all others.
	 * Any relation between two settles them, as does superseding one.
	 *
	 * @return array<string[]>|null Null when the adapter does not answer
	 */
	public function of( int $limit, int $offset ): ?array {
		$pairs = [];
		foreach ( $this->queue->latestRevisions( $limit, $offset ) as $id => $revision ) {
			$twins = $this->twins( "$id", $revision );
			if ( $twins === false ) {
				return null;
			}
			foreach ( $twins as $twin ) {
				$pairs[self::key( "$id", $twin )] ??= [ "$id", $twin ];
			}
		}
		$members = array_merge( ...array_values( $pairs ) );
		foreach ( $this->queue->relationsFrom( $members ) as $relation ) {
			unset( $pairs[self::key( ...$relation )] );
		}
		$warnings = $this->catalog->warnings( $members );
		$stands = static fn ( string $id ) => !in_array( 'superseded', $warnings[$id] ?? [ 'superseded' ], true );
		return array_filter( $pairs, static fn ( array $pair ) => $stands( $pair[0] ) && $stands( $pair[1] ) );
	}

	/** Remembered for a while. A twin that is written later finds this Lesson by its own comparison. */
	private function twins( string $id, int $revision ): array|false {
		$ask = function () use ( $id ): array|false {
			$fields = $this->store->find( $id )->lesson->fields ?? [];
			$draft = array_map(
				static fn ( string $text ) => mb_substr( $text, 0, self::MOST_CHARACTERS ),
				array_intersect_key( $fields, array_flip( Schema::coreFields() ) )
			);
			$reply = $this->adapter
				->reply( [ 'similar_to' => (object)$draft, 'exclude' => $id, 'limit' => self::MOST_TWINS ] );
			$isTwin = static fn ( array $item ) => $item['score'] >= self::LEAST_SCORE;
			return $reply === null ? false : array_column( array_filter( $reply['items'], $isTwin ), 'id' );
		};
		$key = $this->cache->makeKey( 's3rm-twins', $revision );
		return $this->cache->getWithSetCallback( $key, BagOStuff::TTL_HOUR, $ask );
	}

	private static function key( string $one, string $other ): string {
		return strcmp( $one, $other ) < 0 ? "$one $other" : "$other $one";
	}
}
