<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Request\WebRequest;
use S3ResearchMemory\Model\Clash;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Merge;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\StoredLesson;

/** What a form was opened on, and what the page holds now that it comes back. */
final class Submission {

	public const BASE_FIELD = 's3rm_base';
	public const AGREED_FIELD = 's3rm_merge';
	public const CHOICES_FIELD = 's3rm_choice';

	private ?Conflict $settled = null;

	/**
	 * @param int $agreedRevision The other edit that the person has seen and chosen to add to
	 * @param array<string,string> $choices How they settled each clash
	 */
	public function __construct(
		public readonly Lesson $base,
		public readonly ?StoredLesson $stored,
		private readonly int $agreedRevision,
		private readonly array $choices = [],
		public readonly int $baseRevision = 0
	) {
	}

	public static function ofNewLesson(): self {
		return new self( Lesson::fromArray( [] ), null, 0 );
	}

	/** @return array<string,string> */
	public static function choicesIn( WebRequest $request ): array {
		return array_filter(
			$request->getArray( self::CHOICES_FIELD, [] ),
			static fn ( mixed $side ) => in_array( $side, [ Merge::MINE, Merge::THEIRS ], true )
		);
	}

	public function latest(): Lesson {
		return $this->stored->lesson ?? $this->base;
	}

	/**
	 * @param array $typed Some of what Typed::of() gives
	 * @throws Conflict Unless nobody else edited, or the person agreed and settled each clash
	 */
	public function merge( array $typed ): Lesson {
		$theirs = Typed::of( $this->latest() );
		$mine = Typed::of( $this->base->with( $typed ) );
		$mine['citations'] = self::recognised( $mine['citations'], $theirs['citations'] );
		$merge = new Merge( $this->choices );
		$changes = Typed::changes( $theirs, $merge->lessons( Typed::of( $this->base ), $mine, $theirs ) );
		if ( ( $changes || $merge->clashes() ) && !$this->base->equals( $this->latest() ) ) {
			$this->settle( $merge, $this->agreedRevision === $this->stored->revisionId );
		}
		return $this->latest()->with( $changes );
	}

	/**
	 * Corrects one entry, whatever has happened to the rest of the Lesson.
	 *
	 * @param array $opened The entry as the form showed it
	 * @param array|null $typed Null to remove it
	 * @throws Conflict
	 */
	public function mergeEntry( string $list, array $opened, ?array $typed ): Lesson {
		$key = Schema::identity( $list, $opened );
		$entries = Merge::keyed( $list, $this->latest()->lists()[$list] );
		$theirs = $entries[$key] ?? null;
		$base = Merge::keyed( $list, $this->base->lists()[$list] )[$key] ?? $opened;
		$sides = array_map(
			static fn ( ?array $entry ) =>
				$entry ? Typed::of( Lesson::fromArray( [ $list => [ $entry ] ] ) )[$list][0] : null,
			[ $base, $typed ? $typed + $opened : null, $theirs ]
		);
		$merge = new Merge( $this->choices );
		$merged = $merge->entry( $list, ...$sides );
		if ( $merge->clashes() ) {
			$this->settle( $merge, true );
		}
		// A relation to another Lesson is a new one, and is stamped as such.
		$keepsStamps = $merged && $theirs && ( $merged['to_lesson'] ?? null ) === ( $theirs['to_lesson'] ?? null );
		$entries[$key] = $keepsStamps ? $merged + $theirs : $merged;
		return $this->latest()->with( [ $list => array_values( array_filter( $entries ) ) ] );
	}

	/** @param array<string,Clash> $clashes */
	public function conflict( bool $separable = false, array $clashes = [] ): Conflict {
		return new Conflict( $this->stored, $this->theirs(), $separable, $clashes );
	}

	/** The conflict that the person has settled, to show again if the save is refused for another reason. */
	public function settled(): ?Conflict {
		return $this->settled;
	}

	private function settle( Merge $merge, bool $agreed ): void {
		$conflict = $this->conflict( !$merge->clashes(), $merge->clashes() );
		$this->settled = $agreed && $merge->isSettled() ? $conflict : throw $conflict;
	}

	/** A new row that an earlier press of Save has stored is that evidence, not a second one. */
	private static function recognised( array $rows, array $stored ): array {
		$unshown = array_diff_key( Merge::keyed( 'citations', $stored ), Merge::keyed( 'citations', $rows ) );
		foreach ( $unshown as $evidence ) {
			$index = array_search( array_replace( $evidence, [ 'evidence_id' => '' ] ), $rows, true );
			if ( $index !== false ) {
				$rows[$index] = $evidence;
			}
		}
		return $rows;
	}

	private function theirs(): array {
		return Typed::changes( $this->base->toArray(), Typed::of( $this->latest() ) === Typed::of( $this->base )
			? [ 'verifications' => $this->latest()->verifications ]
			: array_intersect_key( $this->latest()->toArray(), Typed::of( $this->base ) ) );
	}
}
