<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Ui\Conflict;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\Submission;

/** The built-in form edits one part of a Lesson at a time, so a large Lesson is never sent whole. */
interface Part {

	/** The page's heading, as a message key after "s3rm-". */
	public function heading(): string;

	/** @return array<string,array> HTMLForm's field descriptors */
	public function fields( Fields $fields ): array;

	/**
	 * @return Lesson The latest Lesson with the submitted values in it
	 * @throws Conflict
	 */
	public function apply( Submission $submission, array $values ): Lesson;
}
