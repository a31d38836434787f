<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Refusal;

/** One line of the import script's input. */
final class Line {

	/**
	 * @param array $values The Lesson's, with its ID and its relations' targets as text
	 * @param bool $statesId False when its ID is made from a name and a seed
	 * @param array[] $images As CitedFiles takes them
	 */
	private function __construct(
		public readonly array $values,
		public readonly bool $statesId,
		public readonly bool $isNote,
		public readonly array $images
	) {
	}

	/**
	 * @param bool $mayBeNote Whether a "note" member is the command's own, and so may name files
	 * @param array<string,string> $earlierIds For a relation's target that the wiki has under another ID
	 * @throws Refusal
	 */
	public static function read( string $line, bool $mayBeNote, array $earlierIds = [] ): self {
		$values = JsonLines::decode( $line );
		$note = $mayBeNote ? $values['note'] ?? null : null;
		if ( $note ) {
			unset( $values['note'] );
			$values['note_file'] = NoteLikeness::fileOf( rawurldecode( $note['name'] ), $note['path'] );
		}
		$statesId = !is_array( $values['id'] ?? null );
		$values['id'] = self::id( $values['id'] ?? '' );
		foreach ( is_array( $values['relations'] ?? null ) ? $values['relations'] : [] as $index => $relation ) {
			if ( isset( $relation['to_lesson'] ) ) {
				$target = self::id( $relation['to_lesson'] );
				$values['relations'][$index]['to_lesson'] =
					is_string( $target ) ? $earlierIds[$target] ?? $target : $target;
			}
		}
		return new self( $values, $statesId, (bool)$note, $note['images'] ?? [] );
	}

	/** An ID may be {"name", "seed"}, from which the same readable ID is made each time. */
	private static function id( mixed $id ): mixed {
		return is_string( $id['name'] ?? null ) && is_string( $id['seed'] ?? null )
			? LessonId::generate( $id['name'], $id['seed'] )
			: $id;
	}
}
