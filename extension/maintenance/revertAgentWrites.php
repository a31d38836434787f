<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Title\Title;
use MediaWiki\User\User;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Integrity\Undoing;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Time;
use S3ResearchMemory\Storage\PageSaver;
use S3ResearchMemory\Storage\WriteLock;
use Wikimedia\Rdbms\IDBAccessObject;

/** Prints a line of JSON for each Lesson that agents wrote to in the period. */
final class RevertAgentWrites extends Maintenance {

	private int $since;
	private int $until;
	private User $admin;

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Undoes the writes that agents made in a period, and keeps later edits.' );
		$this->addOption( 'since', 'Unix time, inclusive', true, true );
		$this->addOption( 'until', 'Unix time, inclusive', true, true );
		$this->addOption( 'as', 'The administrator who makes the changes', true, true );
		$this->addOption( 'dry-run', 'Only report what would change' );
	}

	public function execute(): void {
		$this->since = (int)$this->getOption( 'since' );
		$this->until = (int)$this->getOption( 'until' );
		$this->admin = $this->getServiceContainer()->getUserFactory()->newFromName( $this->getOption( 'as' ) );
		if ( !$this->admin->isAllowed( 's3rm-restore' ) ) {
			$this->fatalError( "{$this->admin->getName()} is not an administrator. Run `s3rm bootstrap`." );
		}
		foreach ( $this->editedInPeriod() as $id ) {
			$result = WriteLock::during( fn () => $this->revert( $id ) );
			if ( $result ) {
				$this->output( json_encode( [ 'id' => $id ] + $result + [ 'message' => '' ] ) . "\n" );
			}
		}
	}

	/** @return string[] */
	private function editedInPeriod(): array {
		$db = $this->getPrimaryDB();
		return $db->newSelectQueryBuilder()->select( 'page_title' )->distinct()
			->from( 'revision' )->join( 'page', null, 'page_id = rev_page' )
			->where( [
				'page_namespace' => NS_LESSON,
				$db->expr( 'rev_timestamp', '>=', $db->timestamp( max( 1, $this->since ) ) ),
				$db->expr( 'rev_timestamp', '<=', $db->timestamp( max( 1, $this->until ) ) ),
			] )
			->orderBy( 'page_title' )->caller( __METHOD__ )->fetchFieldValues();
	}

	private function revert( string $id ): ?array {
		$undoing = new Undoing();
		$unwanted = [];
		$latest = 0;
		foreach ( $this->getServiceContainer()->get( 'S3RM.HistoryWalk' )->steps( $id ) as $step ) {
			$latest = $step->revision->getId();
			$time = (int)wfTimestamp( TS_UNIX, $step->revision->getTimestamp() );
			$isUnwanted = $step->record && $time >= $this->since && $time <= $this->until;
			if ( !$step->fault ) {
				$undoing->add( $step->lastSound, $isUnwanted );
				array_push( $unwanted, ...( $isUnwanted ? [ $latest ] : [] ) );
			}
		}
		if ( !$unwanted ) {
			return null;
		}
		$saves = $undoing->saves();
		$result = [ 'revisions' => $unwanted, 'outcome' => match ( true ) {
			$saves === null => 'deleted',
			$saves === [] => 'kept',
			default => $undoing->keepsLaterEdits() ? 'merged' : 'restored',
		} ];
		try {
			$this->hasOption( 'dry-run' ) || $this->atomically( fn () => $this->apply( $id, $latest, $saves ) );
		} catch ( Refusal $refusal ) {
			return [ 'outcome' => 'refused', 'message' => RefusalMessage::describe( $refusal, 'en' ) ] + $result;
		}
		return $result;
	}

	private function apply( string $id, int $latest, ?array $saves ): void {
		$services = $this->getServiceContainer();
		$summary = 'Undo agent writes from ' . Time::format( $this->since ) . ' to ' . Time::format( $this->until );
		$page = $services->getWikiPageFactory()->newFromTitle( Title::makeTitle( NS_LESSON, $id ) );
		$page->loadPageData( IDBAccessObject::READ_EXCLUSIVE );
		if ( $page->getLatest() !== $latest ) {
			throw Refusal::of( PageSaver::RETRY, 'race', 'page' );
		}
		if ( $saves === null ) {
			$status = $services->getDeletePageFactory()->newDeletePage( $page, $this->admin )
				->forceImmediate( true )->deleteUnsafe( $summary );
			if ( !$status->isOK() ) {
				throw Refusal::of( Refusal::INVALID, 'other-refusal', 'page', $status->getMessages()[0]->getKey() );
			}
		}
		$saver = $services->get( 'S3RM.PageSaver' );
		foreach ( $saves ?? [] as $lesson ) {
			$saver->finish( $saver->begin( $id, $this->admin ), $lesson, $summary );
		}
	}

	private function atomically( callable $work ): void {
		$databases = $this->getServiceContainer()->getDBLoadBalancerFactory();
		$databases->beginPrimaryChanges( __METHOD__ );
		try {
			$work();
		} catch ( Refusal $refusal ) {
			$databases->rollbackPrimaryChanges( __METHOD__ );
			throw $refusal;
		}
		$databases->commitPrimaryChanges( __METHOD__ );
		DeferredUpdates::doUpdates();
	}
}

return RevertAgentWrites::class;
