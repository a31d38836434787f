<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use S3ResearchMemory\Format\PageReader;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Storage\LongRun;
use S3ResearchMemory\Storage\Revisions;
use Wikimedia\Rdbms\IConnectionProvider;

/** Finds the Lesson that an earlier import made of each note, though the note was edited, moved or renamed since. */
final class EarlierNotes {

	/** A key that more Lessons share, such as a template's line, tells nothing. */
	private const MOST_TO_A_KEY = 8;

	/** @var array<string,string> Revision IDs between spaces, which take far less memory than arrays */
	private array $byKey = [];

	public function __construct(
		private readonly IConnectionProvider $databases, private readonly Revisions $revisions
	) {
	}

	/**
	 * @param iterable<int,array{0:Lesson,1:bool}> $notes By line, each with whether it states its ID
	 * @return array<int,string> By line, Lesson IDs, none of them twice
	 */
	public function match( iterable $notes ): array {
		$this->index();
		$fits = $lines = $ids = [];
		foreach ( $this->byKey ? $notes : [] as $line => [ $note, $statesId ] ) {
			$likeness = new NoteLikeness( $note );
			$candidates = $statesId
				? $this->under( [ $note->id() ] )
				: ( $this->under( $likeness->firmKeys() ) ?: $this->under( $likeness->looseKeys() ) );
			foreach ( array_map( $this->read( ... ), $candidates ) as $earlier ) {
				$fit = $likeness->fit( new NoteLikeness( $earlier ) );
				if ( $fit > 0 ) {
					[ $fits[], $lines[], $ids[] ] = [ $fit, $line, $earlier->id() ];
				}
			}
		}
		$this->byKey = $matches = $taken = [];
		arsort( $fits );
		foreach ( array_keys( $fits ) as $pair ) {
			if ( !isset( $matches[$lines[$pair]] ) && !isset( $taken[$ids[$pair]] ) ) {
				$matches[$lines[$pair]] = $ids[$pair];
				$taken[$ids[$pair]] = true;
			}
		}
		return $matches;
	}

	private function index(): void {
		// Deleted ones too: an edit must not publish again what an administrator took down.
		$revisionIds = [ ...$this->lastImports( 'revision', 'rev' ), ...$this->lastImports( 'archive', 'ar' ) ];
		foreach ( $revisionIds as $revisionId ) {
			$lesson = $this->read( (int)$revisionId );
			if ( $lesson && $lesson->fields['record_origin'] !== 'lab' ) {
				$likeness = new NoteLikeness( $lesson );
				foreach ( array_unique( [ ...$likeness->firmKeys(), ...$likeness->looseKeys() ] ) as $key ) {
					$this->byKey[$key] = ( $this->byKey[$key] ?? '' ) . " $revisionId";
				}
			}
		}
	}

	/** @return string[] For each page, the last revision that an import may have made of a note */
	private function lastImports( string $table, string $prefix ): array {
		return $this->databases->getPrimaryDatabase()->newSelectQueryBuilder()
			->select( $table === 'archive' ? 'MAX(ar_rev_id)' : 'MAX(rev_id)' )->from( $table )
			->join( 'actor', null, "actor_id = {$prefix}_actor" )
			->join( 'comment', null, "comment_id = {$prefix}_comment_id" )
			->where( [ 'actor_name' => OperatorImport::IMPORTER, 'comment_text' => OperatorImport::NOTE_SUMMARIES ] )
			->groupBy( $table === 'archive' ? 'ar_title' : 'rev_page' )
			->caller( __METHOD__ )->fetchFieldValues();
	}

	/** @return int[] Revision IDs */
	private function under( array $keys ): array {
		$found = [];
		foreach ( $keys as $key ) {
			$sharing = array_slice( explode( ' ', $this->byKey[$key] ?? '', self::MOST_TO_A_KEY + 2 ), 1 );
			array_push( $found, ...( count( $sharing ) > self::MOST_TO_A_KEY ? [] : $sharing ) );
		}
		return array_map( 'intval', array_unique( $found ) );
	}

	private function read( int $revisionId ): ?Lesson {
		LongRun::releaseMemory();
		try {
			return PageReader::read( Revisions::textOf( $this->revisions->liveOrArchived( $revisionId ) ) );
		} catch ( Refusal ) {
			return null;
		}
	}
}
