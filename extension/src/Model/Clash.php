<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** One value that two edits changed differently. */
final class Clash {

	/**
	 * @param string $field A field, a member of an entry, or a list when one edit removed the entry
	 * @param array|null $entry The entry that it is about, if any
	 * @param string|array|null $theirs Null when the other edit removed the entry
	 */
	public function __construct(
		public readonly string $field,
		public readonly ?array $entry,
		public readonly string|array|null $theirs
	) {
	}

	/** Changes with their value, so that nobody settles a clash with text they have not seen. */
	public function name(): string {
		return 'c' . substr( Digest::of( [ $this->field, $this->entry, $this->theirs ] ), 0, 16 );
	}
}
