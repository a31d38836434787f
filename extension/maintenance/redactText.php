<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\CommentStore\CommentStoreComment;
use MediaWiki\MainConfigNames;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Settings\SettingsBuilder;
use MediaWiki\Title\Title;
use S3ResearchMemory\Exchange\JsonLines;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Redaction\Leak;
use S3ResearchMemory\Redaction\LeakedFiles;
use S3ResearchMemory\Redaction\LeakSearch;
use S3ResearchMemory\Redaction\Occurrences;
use S3ResearchMemory\Redaction\PageEraser;
use S3ResearchMemory\Redaction\StoredRows;
use S3ResearchMemory\Signing\Seal;
use S3ResearchMemory\Storage\HistoryLog;
use S3ResearchMemory\Storage\LongRun;
use S3ResearchMemory\Storage\PageRefresh;
use S3ResearchMemory\Storage\WriteLock;
use Wikimedia\Rdbms\IDBAccessObject;

/**
 * Reads the text from standard input, and prints a line of JSON for each place that holds it.
 * Caches and free database pages are left to `s3rm redact`.
 */
final class RedactText extends Maintenance {

	private Leak $leak;
	private StoredRows $rows;

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Erases a leaked text from every revision, summary, log entry and deleted file.' );
		$this->addOption( 'dry-run', 'Only report where it occurs' );
	}

	public function finalSetup( SettingsBuilder $settingsBuilder ): void {
		parent::finalSetup( $settingsBuilder );
		// A cache would bring back the text as it was.
		$settingsBuilder->putConfigValue( MainConfigNames::MainCacheType, CACHE_NONE );
	}

	public function execute(): void {
		try {
			$this->redact( new Leak( $this->getStdin( self::STDIN_ALL ) ) );
		} catch ( Refusal $refusal ) {
			JsonLines::print( [ 'error' => RefusalMessage::describe( $refusal, 'en' ) ] );
		}
	}

	private function redact( Leak $leak ): void {
		$services = $this->getServiceContainer();
		$blobs = $services->getBlobStoreFactory()->newSqlBlobStore();
		$this->leak = $leak;
		$search = new LeakSearch( $this->getPrimaryDB(), $blobs, $leak );
		$this->rows = new StoredRows( $this->getPrimaryDB(), $blobs );
		$files = new LeakedFiles( $services->getRepoGroup()->getLocalRepo(), $leak );

		$deletedNames = [];
		foreach ( $search->names() as $name => $page ) {
			$this->report( $page ? 'name' : 'deleted_name', $page ?? Title::makeTitle( NS_MAIN, (string)$name ) );
			$deletedNames += $page ? [] : [ $name => $leak->rename( (string)$name ) ];
		}
		foreach ( $files->undeleted() as $name ) {
			$this->report( 'file', Title::makeTitle( NS_FILE, $name ) );
		}
		foreach ( $files->deleted() as $row ) {
			$this->report( 'deleted_file', Title::makeTitle( NS_FILE, $row->fa_name ) );
			$this->change( function () use ( $files, $row ): void {
				$files->erase( $row );
				$this->log( Title::makeTitle( NS_FILE, $row->fa_name ), [] );
			} );
		}
		[ $pages, $strayTexts, $strayComments ] = $search->occurrences();
		foreach ( $pages as $found ) {
			$this->report( 'text', $found->page, array_diff_key( (array)$found, [ 'page' => true ] ) );
			$this->change( fn () => $this->erasePage( $found ) );
		}
		if ( $deletedNames && !$this->hasOption( 'dry-run' ) ) {
			$this->finishJobs();
		}
		foreach ( $deletedNames as $old => $new ) {
			$this->change( fn () => $this->rename( (string)$old, $new ) );
		}
		foreach ( $strayTexts as $id => $text ) {
			$this->change( fn () => $this->rows->setText( $id, $leak->erase( $text ) ) );
		}
		// Last, as a Lesson's summaries have to change together with their seals.
		foreach ( $search->comments() as $id => $text ) {
			$this->change( fn () => $this->rows->setComment( $id, $leak->eraseFromSummary( $text ) ) );
		}
		if ( $strayTexts || $strayComments ) {
			JsonLines::print( [ 'kind' => 'stray', 'count' => count( $strayTexts ) + $strayComments ] );
		}
		$this->hasOption( 'dry-run' ) || $this->refreshDerived();
	}

	/** Of every page that was ever redacted, so that a second run finishes one that was interrupted. */
	private function refreshDerived(): void {
		$this->change( $this->rows->unindexDeletedPages( ... ) );
		foreach ( $this->getServiceContainer()->get( 'S3RM.HistoryLog' )->entries( HistoryLog::REDACTED ) as $entry ) {
			PageRefresh::run( $entry['page']->getArticleID( IDBAccessObject::READ_LATEST ) );
		}
	}

	private function erasePage( Occurrences $found ): void {
		$services = $this->getServiceContainer();
		$page = $services->getWikiPageFactory()->newFromTitle( $found->page );
		$page->loadPageData( IDBAccessObject::READ_EXCLUSIVE );
		$eraser = new PageEraser(
			$this->leak,
			$this->rows,
			$services->get( 'S3RM.Revisions' ),
			$services->get( 'S3RM.HistoryWalk' ),
			new Seal( $services->get( 'S3RM.Keys' ) ),
			$services->getMainWANObjectCache()
		);
		$changed = $eraser->erase( $found );
		if ( !$changed && !$found->logEntries ) {
			return;
		}
		$this->log( $found->page, $changed );
		if ( $page->exists() ) {
			// An empty revision shows in the history, tells the adapters, and fails any save under way.
			$page->clear();
			$note = wfMessage( 's3rm-summary-redacted' )->inContentLanguage()->plain();
			$page->newPageUpdater( HistoryLog::operator() )->setForceEmptyRevision( true )
				->saveRevision( CommentStoreComment::newUnsavedComment( $note ) );
		}
	}

	/** A waiting job holds its page's name. */
	private function finishJobs(): void {
		$runner = $this->getServiceContainer()->getJobRunner();
		while ( WriteLock::during( static fn () => $runner->run( [ 'maxTime' => 1 ] )['jobs'] ) ) {
			LongRun::releaseMemory();
		}
	}

	private function rename( string $old, string $new ): void {
		$this->rows->rename( $old, $new );
		$this->getServiceContainer()->get( 'S3RM.ChangeLog' )->forget( $old );
		$this->getServiceContainer()->get( 'S3RM.Projector' )->rebuild( $new );
	}

	private function log( Title $page, array $revisions ): void {
		$name = $this->leak->newName( $page->getDBkey() );
		sort( $revisions );
		$this->getServiceContainer()->get( 'S3RM.HistoryLog' )
			->add( HistoryLog::REDACTED, Title::makeTitle( $page->getNamespace(), $name ), $revisions );
	}

	/** One transaction, and a short one: the wiki goes on working. */
	private function change( callable $work ): void {
		$this->hasOption( 'dry-run' ) || LongRun::transaction( $work );
	}

	private function report( string $kind, Title $page, array $details = [] ): void {
		JsonLines::print( [ 'kind' => $kind, 'page' => $page->getPrefixedDBkey() ] + $details );
	}
}

return RedactText::class;
