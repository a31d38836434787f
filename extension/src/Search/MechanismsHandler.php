<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use S3ResearchMemory\Api\FreshJsonHandler;
use S3ResearchMemory\Storage\LabMechanisms;

/** GET /s3rm/v1/mechanisms: what the lab has added to the catalogue. */
final class MechanismsHandler extends FreshJsonHandler {

	public function __construct( private readonly LabMechanisms $mechanisms ) {
	}

	protected function answer( array $params ): array {
		return [ 'mechanisms' => $this->mechanisms->entries() ];
	}
}
