<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use MediaWiki\CommentStore\CommentStore;
use MediaWiki\HookContainer\HookContainer;
use MediaWiki\Permissions\PermissionManager;
use MediaWiki\User\UserGroupManager;
use MediaWiki\User\UserIdentity;
use S3ResearchMemory\Format\PageWriter;
use S3ResearchMemory\Hooks\HookRunner;
use S3ResearchMemory\Model\KeptSources;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Operations\Operation;
use S3ResearchMemory\Rules\Authorship;
use S3ResearchMemory\Rules\Continuity;
use S3ResearchMemory\Rules\Past;
use S3ResearchMemory\Rules\Quotes;
use S3ResearchMemory\Rules\Secrets;
use S3ResearchMemory\Rules\Soundness;
use S3ResearchMemory\Rules\Validity;
use S3ResearchMemory\Signing\Keys;
use S3ResearchMemory\Signing\OperationRecord;
use S3ResearchMemory\Signing\Seal;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\Revisions;

/** The one judge of every save in the Lesson namespace, whichever way it arrives. */
final class SaveGate {

	public const AGENT_GROUP = 'agent';
	public const IMPORT_TAG = 's3rm-import';
	public const RESTORE_TAG = 's3rm-restore';

	public function __construct(
		private readonly SaveIntent $intent,
		private readonly Keys $keys,
		private readonly LessonStore $store,
		private readonly Revisions $revisions,
		private readonly UserGroupManager $groups,
		private readonly PermissionManager $permissions,
		private readonly HookContainer $hooks,
		private readonly ?KeptSources $sources = null
	) {
	}

	public function isAgent( UserIdentity $user ): bool {
		return in_array( self::AGENT_GROUP, $this->groups->getUserGroups( $user ), true );
	}

	/** @throws Refusal */
	public function judge(
		string $id, ?StoredLesson $parent, string $text, UserIdentity $user, string $summary
	): Approval {
		$old = $this->store->baseline( $parent );
		$restores = $this->intent->isPersonal() && $parent && $this->revisions->hasText( $id, $text );
		$new = $restores || $this->intent->isRestoringExport()
			? Soundness::read( $text, $id )
			: Soundness::readNew( $text, $id, $old );
		$past = new StoredPast( $this->revisions, $id );
		$problems = [];

		if ( $this->intent->signedRequest() || $this->isAgent( $user ) ) {
			$approval = new Approval( $new, $text, $this->sealedSummary( $id, $parent, $text, $user ), [], $old );
		} elseif ( $this->intent->isOperatorImport() ) {
			$approval = new Approval( $new, $text, self::plainSummary( $summary ), [ self::IMPORT_TAG ], $old );
		} else {
			$approval = new Approval( $new, $text, self::plainSummary( $summary ), [], $old );
			if ( $restores && $this->permissions->userHasRight( $user, 's3rm-restore' ) ) {
				return new Approval( $new, $text, $approval->summary, [ self::RESTORE_TAG ], $old );
			}
			$authorship = new Authorship( $old, $user->getName(), (int)wfTimestamp(), $past );
			$problems = $authorship->problems( $new, $restores );
		}

		Refusal::throwIfAny( [ ...( $old ? Continuity::problems( $old, $new ) : [] ), ...$problems ] );
		if ( !$restores && $text !== PageWriter::write( $new ) ) {
			throw Refusal::of( Refusal::INVALID, 'layout', 'page', 1 );
		}
		if ( !$this->intent->isOperatorImport() ) {
			Refusal::throwIfAny( $this->missingTargets( $old, $new, $past ), 'not_found' );
			$quotes = $this->sources ? new Quotes( $this->sources ) : null;
			Refusal::throwIfAny( $quotes?->problems( $old, $new, $past ) ?? [] );
		}
		$further = [];
		( new HookRunner( $this->hooks ) )->onS3RMCheckSave( $old, $new, $further );
		Refusal::throwIfAny( $further );
		return $approval;
	}

	/** @return Problem[] What a person could have typed wrong, where judge() stops at the first kind of fault */
	public function typingProblems( ?Lesson $old, Lesson $new, string $summary ): array {
		$check = static fn ( Lesson $lesson ) => [
			...Secrets::problems( $lesson ), ...Validity::problems( $lesson, $new->id() ),
		];
		$past = new StoredPast( $this->revisions, $new->id() );
		$problems = [
			...Soundness::newProblems( $check, $old, $new ),
			...$this->missingTargets( $old, $new, $past ),
			...( $this->sources ? ( new Quotes( $this->sources ) )->problems( $old, $new, $past ) : [] ),
		];
		try {
			self::plainSummary( $summary );
		} catch ( Refusal $refusal ) {
			array_push( $problems, ...$refusal->problems );
		}
		return $problems;
	}

	/** Repeats the signed operation on the parent revision: the text must be its result and nothing else. */
	private function sealedSummary( string $id, ?StoredLesson $parent, string $text, UserIdentity $user ): string {
		$signed = $this->intent->signedRequest();
		if ( !$signed || !$this->isAgent( $user ) ) {
			throw self::unsigned();
		}
		$signed->verify( $this->keys );
		$operation = Operation::from( $signed );
		$allowed = $operation->apply(
			$parent?->lesson, $parent->revisionId ?? 0, $user->getName(), $this->intent->time(), $this->sources
		);
		if ( $operation->lessonId() !== $id || PageWriter::write( $allowed ) !== $text ) {
			throw self::unsigned();
		}

		$seal = new Seal( $this->keys );
		$record = $operation->record();
		foreach ( $record->onBehalfOf === '' ? [ $record ] : [ $record, $record->withStandIn() ] as $spelling ) {
			$summary = $seal->apply( $spelling, $id, $parent->text ?? '', $text )->toSummary();
			$excess = mb_strlen( $summary ) - CommentStore::COMMENT_CHARACTER_LIMIT;
			if ( $excess <= 0 ) {
				return $summary;
			}
		}
		throw Refusal::of( Refusal::INVALID, 'summary-length', 'reason', $excess );
	}

	public static function unsigned(): Refusal {
		return Refusal::of( 'unauthorized', 'unsigned', 'page' );
	}

	private static function plainSummary( string $summary ): string {
		if ( OperationRecord::isImitatedBy( $summary ) ) {
			throw Refusal::of( Refusal::INVALID, 'imitation', 'summary' );
		}
		Refusal::throwIfAny( Secrets::inValues( [ 'summary' => $summary ] ), Secrets::CODE );
		return $summary;
	}

	/** @return Problem[] Only new relations count: a target deleted later blocks nothing */
	private function missingTargets( ?Lesson $old, Lesson $new, Past $past ): array {
		$problems = [];
		foreach ( $new->relations as $index => $relation ) {
			$target = $relation['to_lesson'];
			if ( !$old?->relation( $relation['relation'], $target ) && !$this->store->exists( $target )
				&& !( $this->intent->isPersonal() && $past->hadEntry( 'relations', $relation ) )
			) {
				$problems[] = new Problem( 'no-lesson', Path::item( 'relations', $index, 'to_lesson' ), [ $target ] );
			}
		}
		return $problems;
	}
}
