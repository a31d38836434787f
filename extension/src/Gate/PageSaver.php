<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use MediaWiki\CommentStore\CommentStoreComment;
use MediaWiki\Content\WikitextContent;
use MediaWiki\Page\WikiPageFactory;
use MediaWiki\Revision\RevisionRecord;
use MediaWiki\Revision\SlotRecord;
use MediaWiki\Storage\PageUpdater;
use MediaWiki\Title\TitleValue;
use MediaWiki\User\UserIdentity;
use S3ResearchMemory\Format\PageWriter;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;

/** Saves a Lesson by compare-and-swap. The save gate judges it like any other edit. */
final class PageSaver {

	/** The code of a save that lost a race and stored nothing. */
	public const RETRY = 'retry';

	private const RACES = [ 'edit-conflict', 'edit-already-exists', 'edit-gone-missing' ];

	public function __construct( private readonly WikiPageFactory $pages ) {
	}

	/** The save will succeed only on top of what the updater's grabParentRevision() returns. */
	public function begin( string $id, UserIdentity $user ): PageUpdater {
		return $this->pages->newFromLinkTarget( new TitleValue( NS_LESSON, $id ) )->newPageUpdater( $user );
	}

	/** @throws Refusal */
	public function finish( PageUpdater $updater, Lesson $lesson, string $summary, int $flags = 0 ): RevisionRecord {
		$updater->setContent( SlotRecord::MAIN, new WikitextContent( PageWriter::write( $lesson ) ) );
		$revision = $updater->saveRevision( CommentStoreComment::newUnsavedComment( $summary ), $flags );
		if ( $revision ) {
			return $revision;
		}
		$message = $updater->getStatus()->getMessages()[0];
		throw match ( true ) {
			$message instanceof RefusalMessage => $message->refusal,
			in_array( $message->getKey(), self::RACES, true ) => Refusal::of( self::RETRY, 'race', 'page' ),
			default => Refusal::of( Refusal::INVALID, 'other-refusal', 'page', $message->getKey() ),
		};
	}
}
