<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Semantic;

use JobQueueGroup;
use JobSpecification;
use MediaWiki\Hook\LinksUpdateHook;
use MediaWiki\Parser\Parser;
use MediaWiki\Registration\ExtensionRegistry;
use MediaWiki\Title\Title;

/** Leaves a saved Lesson's semantic properties to a job: stating and storing them costs as much as the save. */
// phpcs:disable PSR1.Methods.CamelCapsMethodName -- MediaWiki derives the names from the hooks'
final class LaterFacts implements LinksUpdateHook {

	private const LEFT_OUT = 's3rm-facts-left-out';

	/** The page whose links are being updated from a parse without its facts. */
	private ?Title $incomplete = null;

	public function __construct( private readonly JobQueueGroup $jobs ) {
	}

	/** Says whether this parse is an edit's, and marks its output if so. */
	public static function leaveOutOf( Parser $parser ): bool {
		if ( $parser->getOptions()->getRenderReason() !== 'edit-page' ) {
			return false;
		}
		$parser->getOutput()->setExtensionData( self::LEFT_OUT, true );
		return true;
	}

	/** @param string[] $ids The Lessons that Semantic MediaWiki is to read again */
	public function queue( array $ids ): void {
		if ( $ids && ExtensionRegistry::getInstance()->isLoaded( 'SemanticMediaWiki' ) ) {
			$this->jobs->lazyPush( array_map( static fn ( string $id ) => new JobSpecification(
				'smw.update',
				[ 'forcedUpdate' => true ],
				[ 'removeDuplicates' => true ],
				Title::makeTitle( NS_LESSON, $id )
			), $ids ) );
		}
	}

	/** @inheritDoc Such a parse may also come from the parser cache, long after the edit. */
	public function onLinksUpdate( $linksUpdate ): void {
		$isIncomplete = $linksUpdate->getParserOutput()->getExtensionData( self::LEFT_OUT );
		$this->incomplete = $isIncomplete ? $linksUpdate->getTitle() : null;
		$this->queue( $isIncomplete ? [ $this->incomplete->getDBkey() ] : [] );
	}

	/** Semantic MediaWiki would otherwise store that parse, and so drop the facts that it has. */
	public function onSMW__RevisionGuard__IsApprovedRevision( Title $title ): bool {
		[ $incomplete, $this->incomplete ] = [ $this->incomplete, null ];
		return !$incomplete?->equals( $title );
	}
}
