<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Hooks;

use S3ResearchMemory\Model\StoredLesson;

interface S3RMLessonChangingHook {

	/**
	 * Runs in the saving transaction, before the Lesson's derived rows are replaced.
	 *
	 * @param StoredLesson|null $new Null when the page is gone
	 */
	public function onS3RMLessonChanging( string $id, ?StoredLesson $new ): void;
}
