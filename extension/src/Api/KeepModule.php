<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Api\ApiBase;
use MediaWiki\Api\ApiMain;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Sources\SourceRules;
use S3ResearchMemory\Sources\SourceStore;
use UploadBase;
use Wikimedia\ParamValidator\ParamValidator;

/** action=s3rm-keep: keeps the file that a person chose in an evidence form, and gives its address. */
final class KeepModule extends ApiBase {

	private const SUMMARY = 'Attached to evidence';

	public function __construct( ApiMain $main, string $name, private readonly SourceStore $sources ) {
		parent::__construct( $main, $name );
	}

	public function execute(): void {
		if ( !UploadBase::isEnabled() ) {
			$this->dieWithError( 'uploaddisabled' );
		}
		$this->checkUserRightsAny( 'upload' );
		$upload = $this->extractRequestParams()['file'];
		$name = (string)$upload->getClientFilename();
		$bytes = $upload->getStream()->getContents();
		try {
			SourceRules::check( $name, $bytes );
			$file = $this->sources->placeByHash( $name, $bytes );
			$this->checkTitleUserPermissions( $file->getTitle(), [ 'edit', 'upload' ] );
			if ( $this->getUser()->pingLimiter( 'upload' ) ) {
				$this->dieWithError( 'apierror-ratelimited' );
			}
			$this->sources->write( $file, $bytes, $this->getAuthority(), self::SUMMARY );
		} catch ( Refusal $refusal ) {
			$this->dieWithError( new RefusalMessage( $refusal ) );
		}
		$this->getResult()->addValue( null, $this->getModuleName(), [ 'url' => $this->sources->url( $file ) ] );
	}

	public function getAllowedParams(): array {
		return [ 'file' => [ ParamValidator::PARAM_TYPE => 'upload', ParamValidator::PARAM_REQUIRED => true ] ];
	}

	public function needsToken(): string {
		return 'csrf';
	}

	public function isWriteMode(): bool {
		return true;
	}
}
