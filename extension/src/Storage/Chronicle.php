<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Format\PageReader;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Model\Time;
use S3ResearchMemory\Signing\OperationRecord;
use Wikimedia\ObjectCache\BagOStuff;

/** Says what each revision of a Lesson did, and nothing that an administrator hid. */
final class Chronicle {

	public function __construct( private readonly Revisions $revisions, private readonly BagOStuff $cache ) {
	}

	/**
	 * @param int|null $until The newest revision to give; the latest by default
	 * @return array[] Newest first
	 */
	public function of( string $id, ?int $until, int $limit ): array {
		$revision = $until === null
			? array_values( $this->revisions->latest( [ $id ] ) )[0] ?? null
			: $this->revisions->visible( $id, $until );
		$entries = [];
		for ( ; $revision && count( $entries ) < $limit; $revision = $parent ) {
			$parent = $this->revisions->before( $revision );
			$entries[] = $this->entry( $revision, $parent );
		}
		return $entries;
	}

	/** @param RevisionRecord|null $parent The revision before it */
	public function entry( RevisionRecord $revision, ?RevisionRecord $parent ): array {
		$summary = $revision->getComment()->text ?? '';
		$record = OperationRecord::fromSummary( $summary );
		$hidden = $revision->isDeleted( RevisionRecord::DELETED_TEXT )
			|| $parent?->isDeleted( RevisionRecord::DELETED_TEXT );
		return [
			'revision_id' => $revision->getId(),
			'time' => Time::format( (int)wfTimestamp( TS_UNIX, $revision->getTimestamp() ) ),
			'actor' => $revision->getUser()?->getName() ?? '',
			'action' => $parent ? $record->action ?? 'edit' : 'create',
			'reason' => $record->reason ?? $summary,
			'changed' => $hidden ? [] : $this->changed( $revision, $parent ),
		];
	}

	/** @return string[] Remembered, as it takes reading two whole pages */
	private function changed( RevisionRecord $revision, ?RevisionRecord $parent ): array {
		$key = $this->cache->makeKey( 's3rm-changed', $revision->getSha1(), $parent?->getSha1() ?? '' );
		$compare = static function () use ( $revision, $parent ): array {
			[ $new, $old ] = [ self::values( $revision ), self::values( $parent ) ];
			$told = array_keys( Schema::writable( Schema::root() ) + Schema::lists() );
			return array_values( array_filter( $told, static fn ( string $name ) => $new[$name] !== $old[$name] ) );
		};
		return $this->cache->getWithSetCallback( $key, BagOStuff::TTL_MONTH, $compare );
	}

	private static function values( ?RevisionRecord $revision ): array {
		try {
			return PageReader::read( $revision ? Revisions::textOf( $revision ) : '' )->toArray();
		} catch ( Refusal ) {
			return Lesson::fromArray( [] )->toArray();
		}
	}
}
