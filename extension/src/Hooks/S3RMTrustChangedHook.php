<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Hooks;

interface S3RMTrustChangedHook {

	/**
	 * Runs in the saving transaction, for Lessons whose trust may have changed though their pages have not.
	 *
	 * @param string[] $ids
	 */
	public function onS3RMTrustChanged( array $ids ): void;
}
