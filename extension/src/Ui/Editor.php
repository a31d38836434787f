<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Language\Language;
use MediaWiki\Request\WebRequest;
use MediaWiki\User\UserIdentity;
use S3ResearchMemory\Gate\DraftReview;
use S3ResearchMemory\Gate\LessonLock;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Rules\Secrets;
use S3ResearchMemory\Rules\Shape;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\Revisions;
use Wikimedia\ObjectCache\BagOStuff;
use Wikimedia\ObjectCache\EmptyBagOStuff;

/** What both forms do before a save: name the page, and find the revision that the form starts from. */
final class Editor {

	/** How many of the titles that hold a text are searched for the exact one. */
	private const MOST_TITLES = 1000;

	public function __construct(
		private readonly LessonStore $store,
		private readonly Revisions $revisions,
		private readonly Language $contentLanguage,
		private readonly ?Catalog $catalog = null,
		private readonly ?DraftReview $review = null,
		private readonly ?LessonLock $lock = null,
		private readonly BagOStuff $stash = new EmptyBagOStuff()
	) {
	}

	/**
	 * Waits for an earlier press of the same form's Save to end. Call it before reading the Lesson.
	 *
	 * @throws Refusal
	 */
	public function receive( WebRequest $request, UserIdentity $user ): SentForm {
		$key = $this->stash->makeKey( 's3rm-form', $user->getId(), SentForm::nameIn( $request ) );
		$locks = $this->lock?->acquire( [ $key ] ) ?? [];
		$last = $this->stash->get( $key, BagOStuff::READ_LATEST );
		// The save may have been rolled back, or deleted since.
		$stands = $last && $this->revisions->visible( $last['id'], $last['revision'] );
		return new SentForm( $this->stash, $key, $stands ? $last : null, $locks );
	}

	/**
	 * The Lesson that a form for a new one has already made, unless it now holds another; or else a new ID.
	 *
	 * @param array<string,string> $typed
	 * @throws Refusal
	 */
	public function idToCreate( array $typed, SentForm $sent ): string {
		[ 'id' => $id, 'title' => $title, 'reusable_lesson' => $advice ] =
			$typed + [ 'id' => '', 'title' => '', 'reusable_lesson' => '' ];
		$made = $sent->last ? $this->at( $sent->last['id'], $sent->last['base'] )?->lesson : null;
		$isSame = $made && ( $title === $made->fields['title'] || $advice === $made->fields['reusable_lesson'] );
		return $isSame && $id === '' ? $made->id() : $this->newId( $id, $title );
	}

	/** The ID that a relation's target stands for: it may be typed as an ID, or as one Lesson's exact title. */
	public function target( string $typed, string $from ): string {
		$id = LessonId::fromInput( $typed );
		if ( $id === '' || ( $id !== $from && $this->store->exists( $id ) ) ) {
			return $id;
		}
		$titled = array_keys( $this->catalog?->containing( $typed, self::MOST_TITLES ) ?? [], $typed, true );
		$candidates = array_diff( $titled, [ $from ] ) ?: $titled;
		return count( $candidates ) === 1 ? (string)reset( $candidates ) : $id;
	}

	/** An ID for the title that no Lesson has yet. */
	public function proposeId( string $title ): string {
		$id = $slug = LessonId::slug( $title );
		for ( $number = 2; $this->store->exists( $id ); $number++ ) {
			$id = "{$slug}_$number";
		}
		return $id;
	}

	/** @throws Refusal */
	public function newId( string $typed, string $title ): string {
		// As typed: in lower case a token no longer has its shape.
		Refusal::throwIfAny( Secrets::inValues( [ 'id' => $typed ] ), Secrets::CODE );
		$id = LessonId::fromInput( $typed );
		$id = $id === '' ? $this->proposeId( $title ) : $id;
		Refusal::throwIfAny( Shape::problems( $id, Schema::definition( 'lesson_id' ), 'id' ) );
		return $id;
	}

	/** The revision to show: the one that a submitted form came from, or else the latest. */
	public function opened( string $id, WebRequest $request ): ?StoredLesson {
		if ( !$request->wasPosted() || !$request->getCheck( Submission::BASE_FIELD ) ) {
			return $this->store->find( $id );
		}
		return $this->at( $id, $request->getInt( Submission::BASE_FIELD ) );
	}

	/** @throws Refusal When the page was created, deleted or damaged in the meantime */
	public function submission(
		string $id, ?StoredLesson $latest, WebRequest $request, ?SentForm $sent = null
	): Submission {
		$opened = $this->opened( $id, $request );
		// A form that is saved again does not conflict with its own earlier save.
		$own = ( $sent->last['id'] ?? null ) === $id ? $sent->last['base'] : 0;
		if ( $own && ( !$opened || $own === $latest?->revisionId ) ) {
			$opened = $this->at( $id, $own );
		}
		$base = $opened?->lesson;
		if ( !$base && $request->getInt( Submission::BASE_FIELD ) ) {
			throw Refusal::of( 'not_found', 'gone', 'id' );
		}
		if ( $latest && !$latest->lesson ) {
			throw Refusal::of( Refusal::INVALID, 'unreadable', 'id', $id );
		}
		if ( $latest && !$base ) {
			throw Refusal::of( 'already_exists', 'exists', 'id', $id );
		}
		return new Submission(
			$base ?? Lesson::fromArray( [] ),
			$latest,
			$request->getInt( Submission::AGREED_FIELD ),
			Submission::choicesIn( $request ),
			$opened->revisionId ?? 0
		);
	}

	/**
	 * The refusal with the draft's other faults added, one to a field.
	 *
	 * @param Lesson|null $old Null for a new Lesson
	 */
	public function withEveryFault(
		Refusal $refusal, ?Lesson $old, Lesson $draft, UserIdentity $user, string $summary
	): Refusal {
		$others = $this->review?->problems( $old, $draft, $user, $summary ) ?? [];
		$byField = [];
		foreach ( [ ...$refusal->problems, ...$others ] as $each ) {
			// Several of a pack's rules can be about one list, and all must be met.
			$byField[$each->name === 'pack' ? json_encode( $each ) : $each->field] ??= $each;
		}
		return new Refusal( $refusal->errorCode, array_values( $byField ) );
	}

	/** For the history, when the person gave no summary. */
	public function summary( ?Lesson $old, Lesson $new ): string {
		if ( !$old ) {
			return wfMessage( 's3rm-record-create' )->inContentLanguage()->plain();
		}
		$labels = array_map(
			static fn ( string $name ) => wfMessage( 's3rm-field-' . strtr( $name, '_', '-' ) )
				->inContentLanguage()->plain(),
			array_keys( Typed::changes( $old->toArray(), $new->toArray() ) )
		);
		return wfMessage( 's3rm-summary-changed', $this->contentLanguage->commaList( $labels ) )
			->inContentLanguage()->plain();
	}

	private function at( string $id, int $revisionId ): ?StoredLesson {
		$revision = $this->revisions->visible( $id, $revisionId );
		return $revision ? $this->store->read( $revision, true ) : null;
	}
}
