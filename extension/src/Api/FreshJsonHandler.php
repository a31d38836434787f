<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\Handler;
use MediaWiki\Rest\Response;

/** A public read that no cache may answer. */
abstract class FreshJsonHandler extends Handler {

	abstract protected function answer( array $params ): array;

	public function execute(): Response {
		$response = $this->getResponseFactory()->createJson( $this->answer( $this->getValidatedParams() ) );
		$response->setHeader( 'Cache-Control', 'no-store' );
		return $response;
	}

	public function needsWriteAccess(): bool {
		return false;
	}
}
