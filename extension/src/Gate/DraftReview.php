<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use MediaWiki\User\UserIdentity;
use S3ResearchMemory\Hooks\S3RMCheckSaveHook;
use S3ResearchMemory\Model\KeptSources;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Rules\Quotes;
use S3ResearchMemory\Rules\Stamping;

/** Finds all that is wrong with a refused form, so that one round mends it. It permits nothing. */
final class DraftReview {

	/** @param S3RMCheckSaveHook $packs Other listeners are left out, as they are promised a valid Lesson */
	public function __construct(
		private readonly SaveGate $gate,
		private readonly KeptSources $sources,
		private readonly S3RMCheckSaveHook $packs
	) {
	}

	/** @return Problem[] */
	public function problems( ?Lesson $old, Lesson $draft, UserIdentity $user, string $summary ): array {
		$draft = ( new Quotes( $this->sources ) )->complete( $old, $draft );
		$stamping = new Stamping( $old, $user->getName(), (int)wfTimestamp() );
		$new = $stamping->complete( $draft, $old?->id() ?? LessonId::generate( '', 'draft' ) );
		$problems = $this->gate->typingProblems( $old, $new, $summary );
		$this->packs->onS3RMCheckSave( $old, $new, $problems );
		return $problems;
	}
}
