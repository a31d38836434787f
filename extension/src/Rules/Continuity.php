<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use Generator;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Schema;

/** What must carry over from one revision to the next. */
final class Continuity {

	/** @return Generator<Problem> */
	public static function problems( Lesson $old, Lesson $new ): Generator {
		foreach ( Schema::immutableFields() as $field ) {
			if ( $new->fields[$field] !== $old->fields[$field] ) {
				yield new Problem( 'immutable', $field );
			}
		}
		foreach ( $old->verifications as $index => $receipt ) {
			if ( ( $new->verifications[$index] ?? null ) !== $receipt ) {
				yield new Problem( 'append-only', Path::item( 'verifications', $index ) );
				return;
			}
		}
	}
}
