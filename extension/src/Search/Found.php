<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

/** One page of what a search or a list found. */
final class Found {

	/**
	 * @param string[] $ids Best first
	 * @param int $total On all pages
	 * @param string $corrected The query as it was searched, if a word was read as another
	 * @param string[]|null $strong For a pasted error, those of the IDs that probably describe that very problem
	 */
	public function __construct(
		public readonly array $ids,
		public readonly int $total,
		public readonly bool $byMeaning = false,
		public readonly string $corrected = '',
		public readonly ?array $strong = null
	) {
	}
}
