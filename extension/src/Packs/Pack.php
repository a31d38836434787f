<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Packs;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;

/** Holds a save to the lab's own rules, without holding it to what the Lesson already lacked. */
final class Pack {

	/** What tells an entry from the others in its list, wherever it moves. */
	private const IDENTITY = [ 'evidence_id', 'verification_id', 'relation', 'to_lesson' ];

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
				$place[1] = array_intersect_key( $values[$place[0]][$place[1]], array_flip( self::IDENTITY ) );
			}
			$found[json_encode( [ $violation->rule, $place ] )] = $violation;
		}
		return $found;
	}

	private static function sameFields( Lesson $old, Lesson $new ): bool {
		return !array_diff_key( array_diff_assoc( $new->fields, $old->fields ), [ 'updated_at' => true ] );
	}

	private function problem( Violation $violation ): Problem {
		$field = '';
		foreach ( $violation->path as $step ) {
			$field = is_int( $step ) ? Path::item( $field, $step ) : Path::member( $field, $step );
		}
		return new Problem( 'pack', $field, [ $this->name, $violation->keyword, $violation->advice ] );
	}
}
