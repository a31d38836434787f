<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\HttpException;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Storage\LessonStore;
use Wikimedia\ParamValidator\ParamValidator;

/** GET /s3rm/v1/lessons/{id} */
final class LessonHandler extends FreshJsonHandler {

	public function __construct( private readonly LessonStore $store ) {
	}

	protected function answer( array $params ): array {
		$stored = $this->store->find( LessonId::fromInput( $params['id'] ) );
		return ChangeFeed::record( $stored ?? throw new HttpException( 'No such Lesson', 404 ) );
	}

	public function getParamSettings(): array {
		return [
			'id' => [
				self::PARAM_SOURCE => 'path',
				ParamValidator::PARAM_TYPE => 'string',
				ParamValidator::PARAM_REQUIRED => true,
			],
		];
	}
}
