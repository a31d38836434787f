<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use GenericParameterJob;
use Job;
use MediaWiki\Deferred\DeferrableCallback;
use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Deferred\SearchUpdate;
use MediaWiki\Deferred\SiteStatsUpdate;
use MediaWiki\MediaWikiServices;
use MediaWiki\Revision\RevisionRecord;
use MediaWiki\Revision\SlotRecord;
use MediaWiki\Storage\PageUpdater;
use Wikimedia\Rdbms\IDBAccessObject;

/** Renders an imported Lesson and fills MediaWiki's link tables, which is most of the cost of a save. */
final class FinishImportJob extends Job implements GenericParameterJob {

	private const SAVES_OWN_UPDATE = PageUpdater::class . '::getAtomicSectionUpdate';

	public function __construct( array $params ) {
		parent::__construct( 's3rmFinishImport', $params );
	}

	/**
	 * Takes that work out of the pending updates of a transaction that made just these revisions.
	 *
	 * @param RevisionRecord[] $revisions
	 * @return self[] To push after the commit
	 */
	public static function takeOver( array $revisions ): array {
		$pending = [];
		foreach ( [ DeferredUpdates::PRESEND, DeferredUpdates::POSTSEND ] as $stage ) {
			$pending[$stage] = DeferredUpdates::getPendingUpdates( $stage );
		}
		DeferredUpdates::clearPendingUpdates();
		foreach ( $pending as $stage => $updates ) {
			foreach ( $updates as $update ) {
				if ( !$update instanceof DeferrableCallback || $update->getOrigin() !== self::SAVES_OWN_UPDATE ) {
					DeferredUpdates::addUpdate( $update, $stage );
				}
			}
		}
		$jobs = [];
		foreach ( $revisions as $revision ) {
			// MediaWiki's own search should not wait for the queue.
			$content = $revision->getContent( SlotRecord::MAIN );
			DeferredUpdates::addUpdate( new SearchUpdate( $revision->getPageId(), $revision->getPage(), $content ) );
			$jobs[] = new self( [ 'revision' => $revision->getId() ] );
		}
		return $jobs;
	}

	public function run(): bool {
		$services = MediaWikiServices::getInstance();
		$revision = $services->get( 'S3RM.Revisions' )->byId( $this->params['revision'] );
		$page = $revision ? $services->getWikiPageFactory()->newFromTitle( $revision->getPage() ) : null;
		$page?->loadPageData( IDBAccessObject::READ_LATEST );
		$created = !$revision?->getParentId();
		if ( $page && $page->getLatest() === $revision->getId() ) {
			$page->doEditUpdates( $revision, $revision->getUser( RevisionRecord::RAW ), [ 'created' => $created ] );
		} else {
			// A later edit or a deletion has done the rest.
			DeferredUpdates::addUpdate( SiteStatsUpdate::factory( [ 'edits' => 1, 'pages' => (int)$created ] ) );
		}
		return true;
	}
}
