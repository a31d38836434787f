<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Hooks;

use MediaWiki\Context\IContextSource;
use MediaWiki\HookContainer\HookContainer;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\StoredLesson;

/** Runs the hooks that this extension offers. */
final class HookRunner implements
	S3RMCheckSaveHook,
	S3RMLessonChangingHook,
	S3RMTrustChangedHook,
	S3RMEvidenceExtrasHook
{

	public function __construct( private readonly HookContainer $hooks ) {
	}

	public function onS3RMCheckSave( ?Lesson $old, Lesson $new, array &$problems ): void {
		$this->hooks->run( 'S3RMCheckSave', [ $old, $new, &$problems ] );
	}

	public function onS3RMLessonChanging( string $id, ?StoredLesson $new ): void {
		$this->hooks->run( 'S3RMLessonChanging', [ $id, $new ] );
	}

	public function onS3RMTrustChanged( array $ids ): void {
		$this->hooks->run( 'S3RMTrustChanged', [ $ids ] );
	}

	public function onS3RMEvidenceExtras(
		Lesson $lesson, array $evidence, IContextSource $context, string &$html
	): void {
		$this->hooks->run( 'S3RMEvidenceExtras', [ $lesson, $evidence, $context, &$html ] );
	}
}
