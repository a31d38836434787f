<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\CommentStore\CommentStoreComment;
use MediaWiki\Content\JsonContent;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Permissions\UltimateAuthority;
use MediaWiki\Revision\SlotRecord;
use S3ResearchMemory\Exchange\JsonLines;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Packs\PackStore;
use S3ResearchMemory\Packs\PackSyntax;
use S3ResearchMemory\Storage\LongRun;
use StatusValue;
use WikiPage;

final class ManagePacks extends Maintenance {

	private const SUMMARY = 'Changed by the operator';

	public function __construct() {
		parent::__construct();
		$this->requireExtension( 'S3ResearchMemory' );
		$this->addDescription( 'Adds, removes or lists packs, and reports in JSON Lines.' );
		$this->addArg( 'action', 'add (reads the pack from standard input), remove or list' );
		$this->addOption( 'name', "The pack's name", false, true );
	}

	public function execute(): void {
		try {
			match ( $this->getArg() ) {
				'add' => $this->add( stream_get_contents( STDIN ) ),
				'remove' => $this->change( $this->remove( ... ) ),
				'list' => $this->list(),
				default => $this->fatalError( 'The action must be add, remove or list.' ),
			};
		} catch ( Refusal $refusal ) {
			JsonLines::print( RefusalMessage::toolError( $refusal ) );
		}
	}

	private function add( string $json ): void {
		PackSyntax::read( $json );
		$this->change( static function ( WikiPage $page ) use ( $json ): StatusValue {
			$updater = $page->newPageUpdater( OperatorImport::importer() )
				->setContent( SlotRecord::MAIN, new JsonContent( $json ) );
			$updater->saveRevision( CommentStoreComment::newUnsavedComment( self::SUMMARY ) );
			return $updater->getStatus();
		} );
	}

	private function remove( WikiPage $page ): StatusValue {
		if ( !$page->exists() ) {
			throw Refusal::of( 'not_found', 'pack-absent', $this->getOption( 'name' ) );
		}
		return $this->getServiceContainer()->getDeletePageFactory()
			->newDeletePage( $page, new UltimateAuthority( OperatorImport::importer() ) )
			->forceImmediate( true )->deleteUnsafe( self::SUMMARY );
	}

	/** @param callable(WikiPage):StatusValue $change */
	private function change( callable $change ): void {
		$title = PackStore::title( $this->getOption( 'name', '' ) );
		LongRun::transaction( function () use ( $change, $title ): void {
			$status = $change( $this->getServiceContainer()->getWikiPageFactory()->newFromTitle( $title ) );
			if ( !$status->isOK() ) {
				$message = $status->getMessages()[0];
				throw $message->refusal ?? Refusal::of( Refusal::INVALID, 'other-refusal', 'pack', $message->getKey() );
			}
		} );
		JsonLines::print( [ 'url' => $title->getCanonicalURL() ] );
	}

	private function list(): void {
		foreach ( $this->getServiceContainer()->get( 'S3RM.PackStore' )->texts() as $name => $json ) {
			try {
				PackSyntax::read( $json );
				$state = [ 'description' => json_decode( $json )->description ];
			} catch ( Refusal $refusal ) {
				$state = [ 'problem' => RefusalMessage::describe( $refusal, 'en' ) ];
			}
			JsonLines::print( [ 'name' => (string)$name ] + $state );
		}
	}
}

return ManagePacks::class;
