<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Model\Topics;
use Wikimedia\Rdbms\IConnectionProvider;

/** The derived rows that let the wiki list Lessons and follow relations backwards. */
final class LessonTables {

	private const LONGEST_TOPIC_BYTES = 255;

	public function __construct( private readonly IConnectionProvider $databases ) {
	}

	/** @param StoredLesson $stored With the trust that follows from its own receipts, and no doubts from others */
	public static function lessonRow( StoredLesson $stored ): array {
		$lesson = $stored->lesson;
		$warnings = $lesson ? $stored->trust()->warnings : [];
		return [
			'sl_id' => $stored->id,
			'sl_revision' => $stored->revisionId,
			'sl_sound' => (int)( $lesson !== null ),
			'sl_title' => $lesson->fields['title'] ?? '',
			'sl_confidence' => $lesson->fields['confidence'] ?? '',
			'sl_origin' => $lesson->fields['record_origin'] ?? '',
			'sl_author' => $lesson->fields['author'] ?? '',
			'sl_on_behalf_of' => $lesson->fields['on_behalf_of'] ?? '',
			'sl_updated' => $lesson ? $stored->updatedAt() : '',
			'sl_evidence_count' => count( $lesson->citations ?? [] ),
			'sl_contradicted' => (int)isset( $warnings['contradicted'] ),
			'sl_unbacked' => (int)isset( $warnings['unbacked'] ),
			'sl_changed_since_check' => (int)isset( $warnings['changed_since_check'] ),
			'sl_source_changed' => (int)isset( $warnings['source_changed'] ),
		];
	}

	public static function relationRows( StoredLesson $stored ): array {
		return array_map( static fn ( array $relation ) => [
			'sr_from' => $stored->id,
			'sr_relation' => $relation['relation'],
			'sr_to' => $relation['to_lesson'],
			'sr_note' => $relation['note'],
		], $stored->lesson->relations ?? [] );
	}

	public static function topicRows( StoredLesson $stored ): array {
		$rows = [];
		foreach ( $stored->lesson->fields['topics'] ?? [] as $name ) {
			$topic = self::topicCell( Topics::folded( $name ) );
			$rows[$topic] ??= [ 'sp_topic' => $topic, 'sp_lesson' => $stored->id, 'sp_name' => $name ];
		}
		unset( $rows[''] );
		return array_values( $rows );
	}

	/** Folding can make a topic longer than its column. */
	public static function topicCell( string $folded ): string {
		return mb_strcut( $folded, 0, self::LONGEST_TOPIC_BYTES );
	}

	/** @param StoredLesson|null $stored Null when the page is gone */
	public function replace( string $id, ?StoredLesson $stored ): void {
		$this->replaceRows( 's3rm_lesson', [ 'sl_id' => $id ], $stored ? [ self::lessonRow( $stored ) ] : [] );
		$this->replaceRows( 's3rm_relation', [ 'sr_from' => $id ], $stored ? self::relationRows( $stored ) : [] );
		$this->replaceRows( 's3rm_topic', [ 'sp_lesson' => $id ], $stored ? self::topicRows( $stored ) : [] );
	}

	/** @return string[] Lessons whose rows are not those of their page's latest revision */
	public function outOfDate(): array {
		$db = $this->databases->getPrimaryDatabase();
		$changed = $db->newSelectQueryBuilder()->select( 'page_title' )->from( 'page' )
			->leftJoin( 's3rm_lesson', null, [ 'sl_id = page_title', 'sl_revision = page_latest' ] )
			->where( [ 'page_namespace' => NS_LESSON, 'sl_id' => null ] )
			->caller( __METHOD__ )->fetchFieldValues();
		$gone = $db->newSelectQueryBuilder()->select( 'sl_id' )->from( 's3rm_lesson' )
			->leftJoin( 'page', null, [ 'page_namespace' => NS_LESSON, 'page_title = sl_id' ] )
			->where( [ 'page_id' => null ] )
			->caller( __METHOD__ )->fetchFieldValues();
		return [ ...$changed, ...$gone ];
	}

	/** @return string[] Every title that has a page, deleted revisions or derived rows */
	public function everyId(): array {
		$sources = [
			[ 'page', 'page_title', [ 'page_namespace' => NS_LESSON ] ],
			[ 'archive', 'ar_title', [ 'ar_namespace' => NS_LESSON ] ],
			[ 's3rm_lesson', 'sl_id', [] ],
			[ 's3rm_relation', 'sr_from', [] ],
			[ 's3rm_topic', 'sp_lesson', [] ],
			[ 's3rm_trust', 'st_lesson', [] ],
			[ 's3rm_operation', 'so_lesson', [] ],
		];
		$ids = [];
		foreach ( $sources as [ $table, $column, $conditions ] ) {
			$ids[] = $this->databases->getPrimaryDatabase()->newSelectQueryBuilder()
				->select( $column )->distinct()->from( $table )->where( $conditions )
				->caller( __METHOD__ )->fetchFieldValues();
		}
		return array_values( array_unique( array_merge( ...$ids ) ) );
	}

	public function replaceRows( string $table, array $key, array $rows ): void {
		$db = $this->databases->getPrimaryDatabase();
		$db->newDeleteQueryBuilder()->deleteFrom( $table )->where( $key )->caller( __METHOD__ )->execute();
		if ( $rows ) {
			$db->newInsertQueryBuilder()->insertInto( $table )->rows( $rows )->caller( __METHOD__ )->execute();
		}
	}
}
