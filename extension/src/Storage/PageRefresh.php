<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Deferred\SearchUpdate;
use MediaWiki\MediaWikiServices;
use Wikimedia\Rdbms\IDBAccessObject;

/** Remakes what MediaWiki derives from a page: links, properties, the search entry and the rendering. */
final class PageRefresh {

	public static function run( int $pageId ): void {
		WriteLock::during( static function () use ( $pageId ): void {
			$pages = MediaWikiServices::getInstance()->getWikiPageFactory();
			$page = $pages->newFromID( $pageId, IDBAccessObject::READ_LATEST );
			if ( $page ) {
				$page->doPurge();
				$page->doSecondaryDataUpdates( [ 'recursive' => false, 'causeAction' => 's3rm-rebuild' ] );
				DeferredUpdates::addUpdate( new SearchUpdate( $pageId, $page->getTitle(), $page->getContent() ) );
				DeferredUpdates::doUpdates();
			}
		} );
		LongRun::releaseMemory();
	}
}
