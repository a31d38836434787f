<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\HttpException;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Storage\LessonStore;

/** GET /s3rm/v1/lessons/{id}, or with ?revision=N an earlier revision */
final class LessonHandler extends FreshJsonHandler {

	public function __construct( private readonly LessonStore $store ) {
	}

	protected function answer( array $params ): array {
		$id = LessonId::fromInput( $params['id'] );
		$stored = isset( $params['revision'] )
			? $this->store->version( $id, $params['revision'] )
			: $this->store->find( $id );
		return ChangeFeed::record( $stored ?? throw new HttpException( 'No such Lesson', 404 ) );
	}

	public function getParamSettings(): array {
		return self::LESSON_AND_REVISION;
	}
}
