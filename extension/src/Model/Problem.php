<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** One fault, named by its field. It never carries the field's text, which may be a secret. */
final class Problem {

	/**
	 * @param string $name The message key after "s3rm-problem-"
	 * @param string $field The message's first parameter
	 * @param array<string|int> $details Its other parameters
	 */
	public function __construct(
		public readonly string $name,
		public readonly string $field,
		public readonly array $details = []
	) {
	}
}
