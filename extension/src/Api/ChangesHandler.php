<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use Wikimedia\ParamValidator\ParamValidator;

/** GET /s3rm/v1/changes */
final class ChangesHandler extends FreshJsonHandler {

	public function __construct( private readonly ChangeFeed $feed ) {
	}

	protected function answer( array $params ): array {
		return $this->feed->since( $params['since'] ) + $this->feed->vouchFor( $params['marker'] );
	}

	public function getParamSettings(): array {
		return [
			'since' => [
				self::PARAM_SOURCE => 'query',
				ParamValidator::PARAM_TYPE => 'string',
				ParamValidator::PARAM_DEFAULT => '0',
			],
			'marker' => [ self::PARAM_SOURCE => 'query', ParamValidator::PARAM_TYPE => 'integer' ],
		];
	}
}
