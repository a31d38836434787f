<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Redaction;

use Generator;
use MediaWiki\Storage\SqlBlobStore;
use MediaWiki\Title\Title;
use S3ResearchMemory\Storage\LongRun;
use Wikimedia\Rdbms\IReadableDatabase;
use Wikimedia\Rdbms\SelectQueryBuilder;

/** Reads every stored text, summary and name, whether or not a page still shows it. */
final class LeakSearch {

	private const BATCH = 100;
	private const AT_ONCE = 5000;
	/** A member of Occurrences; the column that names a text or comment; its tables; their prefix; the row's ID. */
	private const PLACES = [
		[ 'revisions', 'content_address', [ 'content', 'slots', 'revision', 'page' ],
			[ 'slot_content_id = content_id', 'slot_revision_id = rev_id', 'page_id = rev_page' ], 'page_', 'rev_id' ],
		[ 'revisions', 'content_address', [ 'content', 'slots', 'archive' ],
			[ 'slot_content_id = content_id', 'slot_revision_id = ar_rev_id' ], 'ar_', 'ar_rev_id' ],
		[ 'summaries', 'rev_comment_id', [ 'revision', 'page' ], [ 'page_id = rev_page' ], 'page_', 'rev_id' ],
		[ 'summaries', 'ar_comment_id', [ 'archive' ], [], 'ar_', 'ar_rev_id' ],
		[ 'logEntries', 'log_comment_id', [ 'logging' ], [], 'log_', 'log_id' ],
	];

	public function __construct(
		private readonly IReadableDatabase $db, private readonly SqlBlobStore $blobs, private readonly Leak $leak
	) {
	}

	/** @return array<string,Title|null> Each name that holds the leak, with a page that still has that name */
	public function names(): array {
		$columns = [
			'page' => 'page_title', 'archive' => 'ar_title', 'logging' => 'log_title', 's3rm_relation' => 'sr_to',
		];
		$names = [];
		foreach ( $columns as $table => $column ) {
			$all = $this->from( $table )->select( $column )->distinct()->fetchFieldValues();
			$names += array_fill_keys( array_filter( $all, $this->leak->isInName( ... ) ), null );
		}
		foreach ( array_keys( $names ) as $name ) {
			$row = $this->from( 'page' )->select( [ 'page_namespace', 'page_title' ] )
				->where( [ 'page_title' => (string)$name ] )->fetchRow();
			$names[$name] = $row ? Title::makeTitle( (int)$row->page_namespace, $row->page_title ) : null;
		}
		return $names;
	}

	/** @return array{Occurrences[],array<int,string>,int} By page; the texts of no page; how many comments of none */
	public function occurrences(): array {
		$texts = $pages = [];
		foreach ( $this->texts() as $id => $text ) {
			$texts[SqlBlobStore::makeAddressFromTextId( $id )] = $id;
		}
		$all = $ofNoPage = [ 'texts' => $texts, 'comments' => iterator_to_array( $this->comments() ) ];
		foreach ( self::PLACES as [ $kind, $column, $tables, $join, $prefix, $id ] ) {
			$sought = $kind === 'revisions' ? 'texts' : 'comments';
			foreach ( array_chunk( array_keys( $all[$sought] ), self::AT_ONCE ) as $some ) {
				$rows = $this->from( ...$tables )->where( [ $column => $some, ...$join ] )
					->select( [ 'namespace' => "{$prefix}namespace", 'name' => "{$prefix}title", $id, $column ] )
					->orderBy( $id )->fetchResultSet();
				foreach ( $rows as $row ) {
					$page = Title::makeTitle( (int)$row->namespace, $row->name );
					$found = $pages[$page->getPrefixedDBkey()] ??= new Occurrences( $page );
					$found->{$kind}[] = (int)$row->$id;
					unset( $ofNoPage[$sought][$row->$column] );
				}
			}
		}
		$strayTexts = array_map( $this->blobs->getBlob( ... ), array_flip( $ofNoPage['texts'] ) );
		return [ array_values( $pages ), $strayTexts, count( $ofNoPage['comments'] ) ];
	}

	/** @return Generator<int,string> The texts that hold it, by their row */
	private function texts(): Generator {
		foreach ( $this->rows( 'text', 'old_id', [ 'old_text', 'old_flags' ] ) as $row ) {
			$text = (string)$this->blobs->expandBlob( $row->old_text, $row->old_flags );
			yield from $this->leak->isIn( $text ) ? [ (int)$row->old_id => $text ] : [];
		}
	}

	/** @return Generator<int,string> The summaries and reasons that hold it, by their row */
	public function comments(): Generator {
		foreach ( $this->rows( 'comment', 'comment_id', [ 'comment_text' ] ) as $row ) {
			$text = $row->comment_text;
			yield from $this->leak->eraseFromSummary( $text ) !== $text ? [ (int)$row->comment_id => $text ] : [];
		}
	}

	private function rows( string $table, string $key, array $columns ): Generator {
		$last = 0;
		do {
			$rows = $this->from( $table )->select( [ $key, ...$columns ] )->where( $this->db->expr( $key, '>', $last ) )
				->orderBy( $key )->limit( self::BATCH )->fetchResultSet();
			foreach ( $rows as $row ) {
				$last = $row->$key;
				yield $row;
			}
			LongRun::releaseMemory();
		} while ( $rows->numRows() );
	}

	private function from( string ...$tables ): SelectQueryBuilder {
		return $this->db->newSelectQueryBuilder()->tables( $tables )->caller( self::class );
	}
}
