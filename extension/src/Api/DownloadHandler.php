<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Rest\Handler;
use MediaWiki\Rest\HttpException;
use MediaWiki\Rest\Response;
use MediaWiki\Rest\StringStream;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Sources\SourceText;
use S3ResearchMemory\Sources\SourceTypes;
use Wikimedia\FileBackend\FileBackend;
use Wikimedia\ParamValidator\ParamValidator;

/** GET /s3rm/v1/sources/{name} and /s3rm/v1/sources/archive/{version}: the one way that an upload is served. */
final class DownloadHandler extends Handler {

	public function __construct( private readonly SourceStore $sources ) {
	}

	public function execute(): Response {
		[ 'name' => $name, 'version' => $version ] = $this->getValidatedParams();
		$file = $name === null ? $this->sources->earlierVersion( $version ) : $this->sources->file( $name );
		$bytes = $this->sources->bytes( $file ) ?? throw new HttpException( 'No such source', 404 );
		$type = SourceTypes::mediaType( $file->getName() );
		$disposition = str_starts_with( $type, 'application/' ) ? 'attachment' : 'inline';
		$headers = [
			'Content-Type' => $type === 'text/plain' ? "$type; charset=" . SourceText::encoding( $bytes ) : $type,
			'Content-Disposition' => FileBackend::makeContentDisposition( $disposition, $file->getName() ),
			'Content-Security-Policy' => "default-src 'none'; style-src 'unsafe-inline'; sandbox",
			'X-Content-Type-Options' => 'nosniff',
			'Cache-Control' => 'no-store',
		];
		$response = $this->getResponseFactory()->create();
		foreach ( $headers as $header => $value ) {
			$response->setHeader( $header, $value );
		}
		$response->setBody( new StringStream( $bytes ) );
		return $response;
	}

	public function needsWriteAccess(): bool {
		return false;
	}

	public function getParamSettings(): array {
		$inPath = [ self::PARAM_SOURCE => 'path', ParamValidator::PARAM_TYPE => 'string' ];
		return [ 'name' => $inPath, 'version' => $inPath ];
	}
}
