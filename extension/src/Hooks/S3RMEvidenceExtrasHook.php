<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Hooks;

use MediaWiki\Context\IContextSource;
use S3ResearchMemory\Model\Lesson;

interface S3RMEvidenceExtrasHook {

	/** Appends HTML beside the verdict of a piece of evidence, on every view. */
	public function onS3RMEvidenceExtras(
		Lesson $lesson, array $evidence, IContextSource $context, string &$html
	): void;
}
