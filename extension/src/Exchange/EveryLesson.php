<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use Generator;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Storage\LessonStore;

/** Walks the whole store with a few pages in memory at a time. */
final class EveryLesson {

	private const BATCH = 50;

	/** @return Generator<StoredLesson> In the order of their IDs, unreadable pages too */
	public static function in( LessonStore $store ): Generator {
		for ( $last = ''; $sizes = $store->sizesAfter( $last, self::BATCH ); $last = end( $ids ) ) {
			$ids = array_map( 'strval', array_keys( $sizes ) );
			$batch = $store->findAll( $ids );
			usort( $batch, static fn ( StoredLesson $a, StoredLesson $b ) => strcmp( $a->id, $b->id ) );
			yield from $batch;
		}
	}
}
