<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Activity;

use MediaWiki\Html\Html;
use MediaWiki\Title\Title;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\Chronicle;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Prose;
use S3ResearchMemory\Ui\Ui;

/** Tells revisions in sentences, with each Lesson's title, advice and warnings as they are now. */
final class Stories {

	private const MOST_EVENTS = 5;
	private const ADVICE_WIDTH = 320;
	private const MOST_BYTES_READ = 256 * 1024;

	/** @var array[] As Chronicle gives them */
	public readonly array $all;
	/** @var array<string,string> */
	private readonly array $titles;
	/** @var array<string,string[]> */
	private readonly array $warnings;
	/** @var array<string,Lesson|null> */
	private readonly array $advising;

	/** @param int[] $revisionIds */
	public function __construct(
		private readonly Ui $ui, Chronicle $chronicle, Catalog $catalog, LessonStore $store, array $revisionIds
	) {
		$this->all = $chronicle->stories( $revisionIds );
		$named = $ids = array_column( $this->all, 'lesson' );
		foreach ( $this->all as $story ) {
			foreach ( array_slice( $story['events'], 0, self::MOST_EVENTS ) as $event ) {
				array_push( $named, ...( str_ends_with( $event[0], 'related' ) ? [ $event[2] ] : [] ) );
			}
		}
		[ $this->titles, $this->warnings ] = [ $catalog->titles( $named ), $catalog->warnings( $ids ) ];
		$wanted = array_unique( array_column( array_filter( $this->all, self::givesAdvice( ... ) ), 'lesson' ) );
		$this->advising = array_column(
			$store->findAll( $store->fitting( $wanted, self::MOST_BYTES_READ ) ), 'lesson', 'id'
		);
	}

	/** @return string[] HTML; there is always one */
	public function sentences( array $story ): array {
		$subject = $this->link( $story['lesson'] );
		$isNew = $story['action'] === 'create';
		$sentences = array_map(
			fn ( array $event ) => $this->sentence( $isNew ? $this->say( 'this-lesson' ) : $subject, ...$event ),
			array_slice( $story['events'], 0, self::MOST_EVENTS )
		);
		if ( count( $story['events'] ) > self::MOST_EVENTS ) {
			$sentences[] = $this->ui->element( 'span', [], 'and-more', count( $story['events'] ) - self::MOST_EVENTS );
		}
		return $isNew ? [ $subject, ...$sentences ] : ( $sentences ?: [ $this->say( 'untold', $subject ) ] );
	}

	/** What follows the sentences, as HTML. */
	public function details( array $story ): string {
		$lesson = self::givesAdvice( $story ) ? $this->advising[$story['lesson']] ?? null : null;
		$text = $lesson->fields['reusable_lesson'] ?? '';
		$advice = Prose::inline( mb_strimwidth( $text, 0, self::ADVICE_WIDTH, '…' ) );
		$isNew = $story['action'] === 'create';
		$hasReason = $story['reason'] !== '' && in_array( $story['action'], [ 'revise', 'edit' ], true );
		$reason = $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'event-why', $story['reason'] );
		return ( $lesson ? '<p>' . ( $isNew ? $advice : $this->say( 'advice-now', $advice ) ) . '</p>' : '' )
			. ( $hasReason ? $reason : '' );
	}

	public function marks( array $story ): string {
		return $this->ui->marks( $this->warnings[$story['lesson']] ?? [] );
	}

	private static function givesAdvice( array $story ): bool {
		return $story['action'] === 'create' || in_array( [ 'advice' ], $story['events'], true );
	}

	private function sentence( string $subject, string $kind, string ...$details ): string {
		$choice = fn ( string $field ) => htmlspecialchars( $this->ui->choice( $field, $details[0] ) );
		return match ( $kind ) {
			'related' => $this->relation( $subject, ...$details ),
			'unrelated' => $this->say( $kind, $subject, $this->link( $details[1] ), $choice( 'relation' ) ),
			'checked' => $this->sayOr( "checked-$details[0]", 'untold', $subject ),
			'confidence' => $this->say( $kind, $subject, $choice( 'confidence' ) ),
			'edited' => $this->say( $kind, $subject, htmlspecialchars( $this->ui->labels( $details ) ) ),
			default => $this->say( $kind, $subject ),
		};
	}

	private function relation( string $subject, string $relation, string $target ): string {
		return $this->sayOr( strtr( $relation, '_', '-' ), 'related', $subject, $this->link( $target ) );
	}

	/** For a value that has no message: one from a damaged page, or a lab's own. */
	private function sayOr( string $event, string $otherwise, string ...$html ): string {
		return $this->say( $this->ui->context->msg( "s3rm-event-$event" )->exists() ? $event : $otherwise, ...$html );
	}

	private function say( string $event, string ...$html ): string {
		return $this->ui->context->msg( "s3rm-event-$event" )->rawParams( ...$html )->escaped();
	}

	private function link( string $id ): string {
		return isset( $this->titles[$id] )
			? Html::element(
				'a', [ 'href' => Title::makeTitle( NS_LESSON, $id )->getFullURL() ], $this->titles[$id] ?: $id
			)
			: $this->ui->element( 'span', [ 'class' => 's3rm-missing' ], 'missing-lesson', $id );
	}
}
