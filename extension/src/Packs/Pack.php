<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Packs;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Schema;

/** Holds a save to the lab's own rules, without holding it to what the Lesson already lacked. */
final class Pack {

	public function __construct( private readonly string $name, private readonly PackRule $rule ) {
	}

	/** @return Problem[] */
	public function problems( ?Lesson $old, Lesson $new ): array {
		$violations = $this->violations( $new );
		if ( $old && $violations ) {
			$violations = array_diff_key( $violations, $this->violations( $old ) );
			if ( self::sameFields( $old, $new ) ) {
				// Someone who only adds an entry cannot be asked to rewrite the Lesson's text as well.
				$violations = array_filter(
					$violations, static fn ( Violation $each ) => !isset( $new->fields[$each->path[0]] )
				);
			}
		}
		return array_map( $this->problem( ... ), array_values( $violations ) );
	}

	/** @return array<string,Violation> By a key that stays the same from one revision to the next */
	private function violations( Lesson $lesson ): array {
		$values = $lesson->toArray();
		$found = [];
		foreach ( $this->rule->violations( $values ) as $violation ) {
			$place = $violation->path;
			if ( isset( $place[1] ) ) {
				$item = $values[$place[0]][$place[1]];
				$place[1] = is_array( $item ) ? Schema::identity( $place[0], $item ) : $item;
			}
			$found[json_encode( [ $violation->rule, $place ] )] = $violation;
		}
		return $found;
	}

	private static function sameFields( Lesson $old, Lesson $new ): bool {
		return [ 'updated_at' => '' ] + $old->fields === [ 'updated_at' => '' ] + $new->fields;
	}

	private function problem( Violation $violation ): Problem {
		$field = Path::of( $violation->path );
		return new Problem( 'pack', $field, [ $this->name, $violation->keyword, $violation->advice ] );
	}
}
