<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Language\Language;
use MediaWiki\Request\WebRequest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Rules\Secrets;
use S3ResearchMemory\Rules\Shape;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\Revisions;

/** What both forms do before a save: name the page, and find the revision that the form was opened on. */
final class Editor {

	public function __construct(
		private readonly LessonStore $store,
		private readonly Revisions $revisions,
		private readonly Language $contentLanguage
	) {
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
		$revision = $this->revisions->visible( $id, $request->getInt( Submission::BASE_FIELD ) );
		return $revision ? $this->store->read( $revision, true ) : null;
	}

	/** @throws Refusal When the page was created, deleted or damaged in the meantime */
	public function submission( string $id, ?StoredLesson $latest, WebRequest $request ): Submission {
		$base = $this->opened( $id, $request )?->lesson;
		if ( !$base && $request->getInt( Submission::BASE_FIELD ) ) {
			throw Refusal::of( 'not_found', 'gone', 'id' );
		}
		if ( $latest && !$latest->lesson ) {
			throw Refusal::of( Refusal::INVALID, 'unreadable', 'id', $id );
		}
		if ( $latest && !$base ) {
			throw Refusal::of( 'already_exists', 'exists', 'id', $id );
		}
		$agreed = $request->getInt( Submission::AGREED_FIELD );
		return new Submission( $base ?? Lesson::fromArray( [] ), $latest, $agreed );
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
}
