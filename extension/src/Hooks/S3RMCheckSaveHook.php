<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Hooks;

use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Problem;

interface S3RMCheckSaveHook {

	/**
	 * Runs after the core rules, to add refusals. An administrator's exact restoration skips it.
	 *
	 * @param Problem[] &$problems
	 */
	public function onS3RMCheckSave( ?Lesson $old, Lesson $new, array &$problems ): void;
}
