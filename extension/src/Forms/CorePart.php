<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\Submission;
use S3ResearchMemory\Ui\Typed;

/** The core fields; for a new Lesson also its ID and a first piece of evidence. */
final class CorePart implements Part {

	public function __construct( private readonly ?Lesson $opened, private readonly string $proposedId = '' ) {
	}

	public function heading(): string {
		return $this->opened ? 'edit-lesson' : 'new-lesson';
	}

	public function fields( Fields $fields ): array {
		$required = array_intersect( Typed::coreFields(), Schema::root()['required'] );
		$values = $this->opened->fields ?? [ 'id' => $this->proposedId ];
		$essentials = $this->opened ? $required : [ ...$required, 'id' ];
		$sections = [
			'essentials' => $fields->describeAll( Schema::root(), $essentials, $values ),
			'details' => $fields->describeAll( Schema::root(), array_diff( Typed::coreFields(), $required ), $values ),
			'first-evidence' => $this->opened ? [] : $fields->describeAll(
				[ 'required' => [] ] + Schema::lists()['citations'], Typed::entryFields( 'citations' ), []
			),
		];
		$all = [];
		foreach ( $sections as $section => $descriptors ) {
			$all += array_map( static fn ( array $field ) => $field + [ 'section' => $section ], $descriptors );
		}
		return $all;
	}

	public function apply( Submission $submission, array $values ): Lesson {
		$typed = Fields::submitted( Schema::root(), Typed::coreFields(), $values );
		$evidence = array_intersect_key( $values, array_flip( Typed::entryFields( 'citations' ) ) );
		$lists = implode( '', $evidence ) === '' ? [] : [ 'citations' => [ $evidence ] ];
		return $submission->merge( $typed + $lists );
	}
}
