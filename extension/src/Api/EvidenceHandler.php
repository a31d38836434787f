<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\HttpException;
use S3ResearchMemory\Model\Text;
use S3ResearchMemory\Sources\Integrity;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Sources\SourceText;
use S3ResearchMemory\Storage\LessonStore;
use Wikimedia\ParamValidator\ParamValidator;

/** GET /s3rm/v1/lessons/{id}/source: lines of the file that a piece of evidence cites, with its integrity. */
final class EvidenceHandler extends FreshJsonHandler {

	/** The most that any adapter may put in one result. */
	private const MOST_BYTES = 65536;

	public function __construct( private readonly LessonStore $store, private readonly SourceStore $sources ) {
	}

	protected function answer( array $params ): array {
		$stored = $this->store->find( $params['id'] );
		$evidence = $stored?->lesson?->evidence( Text::normalise( $params['evidence_id'] ) )
			?? throw new HttpException( 'No such evidence', 404 );
		$integrity = Integrity::of( $this->sources, $stored->lesson, $evidence );
		$answer = [ 'revision_id' => $stored->revisionId, 'url' => $evidence['url'] ] + $integrity->toArray();
		if ( $integrity->withheld() ) {
			return $answer + [ 'withheld' => $integrity->withheld() ];
		}
		$encoding = SourceText::encoding( $integrity->bytes );
		if ( $encoding !== 'UTF-8' ) {
			$answer['encoding'] = $encoding;
		}
		return $answer + SourceText::lines(
			SourceText::decode( $integrity->bytes, $encoding ),
			$params['start_line'] ?? 1,
			$params['end_line'] ?? PHP_INT_MAX,
			self::MOST_BYTES
		);
	}

	public function getParamSettings(): array {
		$text = [ ParamValidator::PARAM_TYPE => 'string', ParamValidator::PARAM_REQUIRED => true ];
		$line = [ self::PARAM_SOURCE => 'query', ParamValidator::PARAM_TYPE => 'integer' ];
		return [
			'id' => [ self::PARAM_SOURCE => 'path' ] + $text,
			'evidence_id' => [ self::PARAM_SOURCE => 'query' ] + $text,
			'start_line' => $line,
			'end_line' => $line,
		];
	}
}
