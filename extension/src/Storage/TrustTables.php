<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Model\Claims;
use S3ResearchMemory\Model\KeptSources;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Readings;
use S3ResearchMemory\Model\Save;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Model\Trust;
use S3ResearchMemory\Signing\OperationRecord;
use Wikimedia\Rdbms\IConnectionProvider;
use Wikimedia\Rdbms\SelectQueryBuilder;

/** Judges a Lesson's claims, and keeps the result, so that a read needs neither its history nor its files. */
final class TrustTables {

	public function __construct(
		private readonly IConnectionProvider $databases,
		private readonly LessonTables $tables,
		private readonly HistoryWalk $walk,
		private readonly KeptSources $sources,
		private readonly DoubtTable $doubts
	) {
	}

	/**
	 * @param StoredLesson[] $latest
	 * @return StoredLesson[] Each sound one with its trust, as it was stored
	 */
	public function attach( array $latest ): array {
		$ids = array_column( $latest, 'id' );
		$rows = $ids ? array_column( [ ...$this->from( 's3rm_trust' )
			->select( [ 'st_revision', 'st_trust' ] )->where( [ 'st_lesson' => $ids ] )->fetchResultSet()
		], 'st_trust', 'st_revision' ) : [];
		$doubts = $this->doubts->of( $ids );
		return array_map( static function ( StoredLesson $stored ) use ( $rows, $doubts ): StoredLesson {
			if ( !$stored->lesson ) {
				return $stored;
			}
			$row = $rows[$stored->revisionId] ?? null;
			$own = $row ? new Trust( ...json_decode( $row, true ) ) : $stored->trust();
			return $stored->withTrust( $own->with( $doubts[$stored->id] ?? [] ) );
		}, $latest );
	}

	/** For an earlier revision or a draft: its own claims, by today's files and other Lessons. */
	public function ofVersion( Lesson $lesson, int $revisionId = PHP_INT_MAX ): Trust {
		$readings = $this->storedReadings( $lesson->id() ) ?? Readings::withoutHistory( $lesson );
		return $this->judge( $lesson, $readings, $revisionId )
			->with( $this->doubts->of( [ $lesson->id() ] )[$lesson->id()] ?? [] );
	}

	/** Without the doubts that other Lessons cast. */
	public function judge( Lesson $lesson, Readings $readings, int $revisionId = PHP_INT_MAX ): Trust {
		$files = $hashes = [];
		foreach ( $lesson->citations as [ 'evidence_id' => $evidenceId, 'url' => $url ] ) {
			$hashes[$url] ??= $this->sources->keeps( $url )
				? [ $this->sources->hashOf( $this->sources->nameIn( $url ) ) ]
				: [];
			$files += $hashes[$url] ? [ $evidenceId => $hashes[$url][0] ] : [];
		}
		return ( new Claims( $lesson, $readings, $files, $revisionId ) )->trust();
	}

	/** Takes one step from the parent's row where there is one, and else reads the history. */
	public function readingsAfter( RevisionRecord $revision, Lesson $lesson, ?Lesson $old ): Readings {
		$id = $lesson->id();
		$before = $revision->getParentId() ? $this->storedReadings( $id, $revision->getParentId() ) : new Readings();
		return $before?->after( self::save( $revision, $lesson, $old ) ) ?? $this->readingsFromHistory( $id );
	}

	public function readingsFromHistory( string $id ): Readings {
		$readings = new Readings();
		$old = null;
		foreach ( $this->walk->steps( $id ) as $step ) {
			if ( !$step->revision->getParentId() ) {
				[ $readings, $old ] = [ new Readings(), null ];
			}
			if ( !$step->fault ) {
				$save = self::save( $step->revision, $step->lastSound, $old, $step->sealed );
				[ $readings, $old ] = [ $readings->after( $save ), $step->lastSound ];
			}
		}
		return $readings;
	}

	public function storedReadings( string $id, ?int $at = null ): ?Readings {
		$json = $this->from( 's3rm_trust' )->select( 'st_readings' )
			->where( [ 'st_lesson' => $id ] + ( $at === null ? [] : [ 'st_revision' => $at ] ) )->fetchField();
		return $json ? new Readings( json_decode( $json, true ) ) : null;
	}

	/**
	 * @param StoredLesson|null $stored With its own trust
	 * @return array[] Each table, its column of the Lesson, and the rows that this Lesson has there
	 */
	public function rows( ?StoredLesson $stored, Readings $readings ): array {
		$files = [];
		foreach ( $stored->lesson->citations ?? [] as [ 'evidence_id' => $evidenceId, 'url' => $url ] ) {
			$name = $this->sources->nameIn( $url );
			$hash = $stored->trust()->files[$evidenceId] ?? '';
			$files += $name === null ? [] : [
				$name => [ 'ss_file' => $name, 'ss_lesson' => $stored->id, 'ss_sha256' => $hash ],
			];
		}
		return [
			[ 's3rm_source', 'ss_lesson', array_values( $files ) ],
			[ 's3rm_trust', 'st_lesson', $stored?->lesson ? [ [
				'st_lesson' => $stored->id,
				'st_revision' => $stored->revisionId,
				'st_readings' => json_encode( $readings->byReceipt ),
				'st_trust' => json_encode( $stored->trust() ),
			] ] : [] ],
		];
	}

	public function replace( string $id, ?StoredLesson $stored, Readings $readings ): void {
		foreach ( $this->rows( $stored, $readings ) as [ $table, $column, $rows ] ) {
			$this->tables->replaceRows( $table, [ $column => $id ], $rows );
		}
	}

	/** @return string[] The Lessons that cite a file; with $otherThan, those judged by another hash of it */
	public function citing( string $file, ?string $otherThan = null ): array {
		$db = $this->databases->getPrimaryDatabase();
		return $this->from( 's3rm_source' )->select( 'ss_lesson' )->where( [ 'ss_file' => $file ] )
			->andWhere( $otherThan === null ? [] : [ $db->expr( 'ss_sha256', '!=', $otherThan ) ] )
			->orderBy( 'ss_lesson' )->fetchFieldValues();
	}

	/** @return string[] */
	public function citedFiles( string $after, int $limit ): array {
		return $this->from( 's3rm_source' )->select( 'ss_file' )->distinct()
			->where( $this->databases->getPrimaryDatabase()->expr( 'ss_file', '>', $after ) )
			->orderBy( 'ss_file' )->limit( $limit )->fetchFieldValues();
	}

	private static function save( RevisionRecord $revision, Lesson $new, ?Lesson $old, bool $sealed = true ): Save {
		$record = OperationRecord::fromSummary( $revision->getComment( RevisionRecord::RAW )->text ?? '' );
		$time = (int)wfTimestamp( TS_UNIX, $revision->getTimestamp() );
		$action = $sealed ? $record->action ?? '' : '';
		return new Save( $old, (int)$revision->getParentId(), $new, $revision->getId(), $time, $action );
	}

	private function from( string $table ): SelectQueryBuilder {
		return $this->databases->getPrimaryDatabase()->newSelectQueryBuilder()->from( $table )->caller( self::class );
	}
}
