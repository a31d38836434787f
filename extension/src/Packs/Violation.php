<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Packs;

/** One keyword of a pack that a value does not meet. */
final class Violation {

	/**
	 * @param array<string|int> $path Member names and list positions, from the Lesson down
	 * @param string $rule Where in the pack the keyword stands
	 * @param string $keyword The keyword with its limit, such as "minLength 40"
	 * @param string $advice The nearest description around it
	 */
	public function __construct(
		public readonly array $path,
		public readonly string $rule,
		public readonly string $keyword,
		public readonly string $advice
	) {
	}
}
