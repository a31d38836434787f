<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

use MediaWiki\Content\TextContent;
use MediaWiki\Revision\RevisionAccessException;
use MediaWiki\Revision\RevisionRecord;
use MediaWiki\Revision\SlotRecord;

/** The latest revision of a Lesson page: either a Lesson, or the reason why it is not one. */
final class StoredLesson {

	private function __construct(
		public readonly string $id,
		public readonly int $revisionId,
		public readonly string $text,
		public readonly ?Lesson $lesson,
		public readonly ?Refusal $fault,
		private readonly ?int $editedAt,
		private ?Trust $trust = null
	) {
	}

	/** @param RevisionRecord|null $edit The revision that wrote this text, if it is an earlier one */
	public static function of( RevisionRecord $revision, Lesson|Refusal $reading, ?RevisionRecord $edit = null ): self {
		$edit ??= $revision;
		return new self(
			$revision->getPage()->getDBkey(),
			$revision->getId(),
			self::textOf( $revision ),
			$reading instanceof Lesson ? $reading : null,
			$reading instanceof Refusal ? $reading : null,
			// A first revision may be an import, whose stated time is the true one.
			$edit->getParentId() ? (int)wfTimestamp( TS_UNIX, $edit->getTimestamp() ) : null
		);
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

	/** A rollback brings back an old "updated_at" with the old text, so the revision's own time counts too. */
	public function updatedAt(): string {
		$stated = $this->lesson->fields['updated_at'];
		return $this->editedAt > Time::parse( $stated ) + 1 ? Time::format( $this->editedAt ) : $stated;
	}

	public function withTrust( Trust $trust ): self {
		return new self( ...[ 'trust' => $trust ] + get_object_vars( $this ) );
	}

	/** Of a sound one. Until the derived tables have caught up with a page, it is as far as the page alone tells. */
	public function trust(): Trust {
		return $this->trust ??= ( new Claims( $this->lesson, Readings::withoutHistory( $this->lesson ) ) )->trust();
	}

	/** The Lesson as readers get it, with what is derived from it. */
	public function view(): array {
		$trust = $this->trust();
		$values = $this->lesson->toArray();
		$values['updated_at'] = $this->updatedAt();
		foreach ( $values['citations'] as $index => $evidence ) {
			$values['citations'][$index] += [
				'evidence_digest' => Digest::ofEvidence( $evidence ),
				'verdict' => $trust->verdicts[$evidence['evidence_id']],
			] + array_filter( [ 'source_sha256' => $trust->files[$evidence['evidence_id']] ?? null ] );
		}
		return [
			'content_digest' => Digest::ofContent( $this->lesson ),
			'flags' => $trust->flags(),
			'trust' => $trust->summary(),
			'lesson' => $values,
		];
	}
}
