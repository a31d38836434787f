<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\Handler;
use MediaWiki\Rest\Response;
use Wikimedia\ParamValidator\ParamValidator;

/** A read that no cache may answer. */
abstract class FreshJsonHandler extends Handler {

	protected const LESSON_AND_REVISION = [
		'id' => [
			self::PARAM_SOURCE => 'path',
			ParamValidator::PARAM_TYPE => 'string',
			ParamValidator::PARAM_REQUIRED => true,
		],
		'revision' => [ self::PARAM_SOURCE => 'query', ParamValidator::PARAM_TYPE => 'integer' ],
	];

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
