<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Api\ApiBase;
use MediaWiki\Api\ApiMain;
use MediaWiki\Permissions\PermissionStatus;
use MediaWiki\Title\Title;
use S3ResearchMemory\Gate\OperationRunner;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Gate\SaveGate;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Operations\Operation;
use S3ResearchMemory\Signing\Keys;
use S3ResearchMemory\Signing\SignedRequest;
use Wikimedia\ParamValidator\ParamValidator;

/** action=s3rm-write: one signed operation, one revision. */
final class WriteModule extends ApiBase {

	private const PARAMETERS = [ 'lesson', 'kind', 'operation', 'expected', 'request', 'signature' ];

	public function __construct(
		ApiMain $main,
		string $name,
		private readonly Keys $keys,
		private readonly SaveGate $gate,
		private readonly OperationRunner $runner
	) {
		parent::__construct( $main, $name );
	}

	public function execute(): void {
		$params = $this->extractRequestParams();
		$signed = new SignedRequest( ...array_map( static fn ( string $name ) => $params[$name], self::PARAMETERS ) );
		try {
			// The gate checks this again, but a replay never reaches the gate.
			$signed->verify( $this->keys );
			if ( !$this->gate->isAgent( $this->getUser() ) ) {
				throw Refusal::of( 'bad_signature', 'not-agent', 'user' );
			}
			$operation = Operation::from( $signed );
			$this->authorise( $operation->lessonId() );
			$outcome = $this->runner->run( $operation, $this->getUser() );
			$this->getResult()->addValue( null, $this->getModuleName(), $outcome );
		} catch ( Refusal $refusal ) {
			$this->dieWithError( new RefusalMessage( $refusal ) );
		}
	}

	/** Protection, blocks and the edit rate limit hold for the agent as for anyone. */
	private function authorise( string $id ): void {
		$status = PermissionStatus::newEmpty();
		if ( !$this->getAuthority()->authorizeWrite( 'edit', Title::makeTitle( NS_LESSON, $id ), $status ) ) {
			if ( $status->isRateLimitExceeded() ) {
				$this->dieWithError( 'apierror-ratelimited' );
			}
			throw Refusal::of( 'unauthorized', 'forbidden', 'lesson_id', $id );
		}
	}

	public function getAllowedParams(): array {
		return array_fill_keys( self::PARAMETERS, [
			ParamValidator::PARAM_TYPE => 'string',
			ParamValidator::PARAM_DEFAULT => '',
			// Keeps Lesson text and signatures out of the API log and out of query strings.
			ParamValidator::PARAM_SENSITIVE => true,
		] );
	}

	public function needsToken(): string {
		return 'csrf';
	}

	public function isWriteMode(): bool {
		return true;
	}

	public function mustBePosted(): bool {
		return true;
	}
}
