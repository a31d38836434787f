<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

interface Labels {

	/** What to call one value of an enumerated field, in the reader's language. */
	public function choice( string $field, string $value ): string;
}
