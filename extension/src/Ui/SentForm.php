<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Request\WebRequest;
use MediaWiki\Revision\RevisionRecord;
use S3ResearchMemory\Model\Digest;
use Wikimedia\ObjectCache\BagOStuff;
use Wikimedia\ScopedCallback;

/** One press of Save, and what the same form saved before: a double click or Back sends a form again. */
final class SentForm {

	public const FIELD = 's3rm_form';

	/**
	 * @param array{id:string,revision:int,base:int,digest:string}|null $last The form's last save
	 * @param ScopedCallback[] $locks Make the form's other presses wait, as long as this object lives
	 */
	public function __construct(
		private readonly BagOStuff $stash,
		private readonly string $key,
		public readonly ?array $last,
		private readonly array $locks
	) {
	}

	/** The name that a form keeps from its opening on. */
	public static function nameIn( WebRequest $request ): string {
		$name = $request->wasPosted() ? $request->getText( self::FIELD ) : '';
		return preg_match( '/^[0-9a-f]{32}$/D', $name ) ? $name : bin2hex( random_bytes( 16 ) );
	}

	public function repeats( string $id, array $typed ): bool {
		return $this->last && $this->last['id'] === $id && $this->last['digest'] === Digest::of( $typed );
	}

	public function remember( RevisionRecord $saved, array $typed, Submission $submission ): void {
		$this->stash->set( $this->key, [
			'id' => $saved->getPage()->getDBkey(),
			'revision' => $saved->getId(),
			// The form shows nothing of an edit that was merged in, so it does not start from that revision.
			'base' => $submission->base->equals( $submission->latest() ) ? $saved->getId() : $submission->baseRevision,
			'digest' => Digest::of( $typed ),
		], BagOStuff::TTL_MONTH );
	}
}
