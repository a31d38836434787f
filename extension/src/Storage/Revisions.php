<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use Generator;
use MediaWiki\Content\TextContent;
use MediaWiki\Page\PageIdentity;
use MediaWiki\Revision\RevisionAccessException;
use MediaWiki\Revision\RevisionRecord;
use MediaWiki\Revision\RevisionStore;
use MediaWiki\Revision\SlotRecord;
use Wikimedia\Rdbms\IConnectionProvider;
use Wikimedia\Rdbms\IDBAccessObject;
use Wikimedia\Rdbms\SelectQueryBuilder;

/** Reads the revisions of Lesson pages, always from the primary database: a replica may be stale. */
final class Revisions {

	private const BATCH = 50;

	public function __construct(
		private readonly IConnectionProvider $databases,
		private readonly RevisionStore $store
	) {
	}

	/** The text whoever may see it, or "" when it cannot be loaded. */
	public static function textOf( RevisionRecord $revision ): string {
		try {
			$content = $revision->getContent( SlotRecord::MAIN, RevisionRecord::RAW );
		} catch ( RevisionAccessException ) {
			return '';
		}
		return $content instanceof TextContent ? $content->getText() : '';
	}

	public static function isLessonPage( PageIdentity $page ): bool {
		return $page->getNamespace() === NS_LESSON;
	}

	/**
	 * @param string[] $ids
	 * @return RevisionRecord[] The latest revision of each page that exists
	 */
	public function latest( array $ids ): array {
		return $ids ? $this->load( $this->ofPages( $ids )->where( 'rev_id = page_latest' ) ) : [];
	}

	public function byId( int $revisionId ): ?RevisionRecord {
		return $this->store->getRevisionById( $revisionId, IDBAccessObject::READ_LATEST );
	}

	/** @return Generator<RevisionRecord> In the order of the history page, a batch in memory at a time */
	public function history( string $id, bool $newestFirst = false ): Generator {
		$order = $newestFirst ? SelectQueryBuilder::SORT_DESC : SelectQueryBuilder::SORT_ASC;
		$revisionIds = $this->ofPages( [ $id ] )->clearFields()->select( 'rev_id' )
			->orderBy( [ 'rev_timestamp', 'rev_id' ], $order )
			->caller( __METHOD__ )->fetchFieldValues();
		foreach ( array_chunk( $revisionIds, self::BATCH ) as $batch ) {
			$revisions = $this->load( $this->ofPages( [ $id ] )->where( [ 'rev_id' => $batch ] ) );
			foreach ( $batch as $revisionId ) {
				yield from isset( $revisions[$revisionId] ) ? [ $revisions[$revisionId] ] : [];
			}
		}
	}

	/** @return Generator<RevisionRecord> The deleted revisions of that title, oldest first */
	public function archive( string $id ): Generator {
		$rows = $this->store->newArchiveSelectQueryBuilder( $this->databases->getPrimaryDatabase() )
			->joinComment()
			->where( [ 'ar_namespace' => NS_LESSON, 'ar_title' => $id ] )
			->orderBy( [ 'ar_timestamp', 'ar_rev_id' ] )
			->caller( __METHOD__ )->fetchResultSet();
		foreach ( $rows as $row ) {
			yield $this->store->newRevisionFromArchiveRow( $row, IDBAccessObject::READ_LATEST );
		}
	}

	/** Whether some revision of the page has exactly this text. */
	public function hasText( string $id, string $text ): bool {
		return (bool)$this->ofPages( [ $id ] )->clearFields()->select( 'rev_id' )
			->where( [ 'rev_sha1' => SlotRecord::base36Sha1( $text ), 'rev_len' => strlen( $text ) ] )
			->caller( __METHOD__ )->fetchField();
	}

	private function ofPages( array $ids ): SelectQueryBuilder {
		return $this->store->newSelectQueryBuilder( $this->databases->getPrimaryDatabase() )
			->joinComment()->joinPage()
			->where( [ 'page_namespace' => NS_LESSON, 'page_title' => $ids ] );
	}

	/** @return array<int,RevisionRecord> */
	private function load( SelectQueryBuilder $query ): array {
		$rows = $query->caller( __METHOD__ )->fetchResultSet();
		$options = [ 'slots' => [ SlotRecord::MAIN ], 'content' => true ];
		$batch = $this->store->newRevisionsFromBatch( $rows, $options, IDBAccessObject::READ_LATEST );
		return array_filter( $batch->getValue() );
	}
}
