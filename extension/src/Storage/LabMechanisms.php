<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Page\PageIdentity;
use S3ResearchMemory\Format\MechanismList;
use S3ResearchMemory\Model\Refusal;
use Wikimedia\Rdbms\IConnectionProvider;

/** The lab's own mechanisms are the page MediaWiki:S3rm-mechanisms.json, which only administrators edit. */
final class LabMechanisms {

	private const PAGE = 'S3rm-mechanisms.json';

	public function __construct(
		private readonly IConnectionProvider $databases, private readonly Revisions $revisions
	) {
	}

	public static function isPage( PageIdentity $page ): bool {
		return $page->getNamespace() === NS_MEDIAWIKI && $page->getDBkey() === self::PAGE;
	}

	/** @return array[] */
	public function entries(): array {
		$latest = (int)$this->databases->getPrimaryDatabase()->newSelectQueryBuilder()
			->select( 'page_latest' )->from( 'page' )
			->where( [ 'page_namespace' => NS_MEDIAWIKI, 'page_title' => self::PAGE ] )
			->caller( __METHOD__ )->fetchField();
		try {
			return $latest ? MechanismList::read( Revisions::textOf( $this->revisions->byId( $latest ) ) ) : [];
		} catch ( Refusal ) {
			// It came by a page import or a move, and must not stop every list.
			return [];
		}
	}
}
