<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use MediaWiki\Api\ApiMessage;
use MediaWiki\Message\Message;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Refusal;

/** A refusal in the reader's language, with the tool error attached for API clients. */
final class RefusalMessage extends ApiMessage {

	/** A page can have thousands of faults; the first ones are enough to act on. */
	private const MOST_PROBLEMS = 30;

	public function __construct( public readonly Refusal $refusal ) {
		parent::__construct(
			[ 's3rm-refused', Message::plaintextParam( self::describe( $refusal ) ) ],
			$refusal->errorCode,
			[ 's3rm' => self::toolError( $refusal ) ]
		);
	}

	public static function toolError( Refusal $refusal ): array {
		return [ 'code' => $refusal->errorCode, 'message' => self::describe( $refusal, 'en' ) ] + $refusal->data;
	}

	/** @return string Plain text, in the interface language unless one is named */
	public static function describe( Refusal $refusal, ?string $language = null ): string {
		$sentences = [];
		foreach ( array_slice( $refusal->problems, 0, self::MOST_PROBLEMS ) as $problem ) {
			$message = self::ofProblem( $problem );
			$sentences[] = ( $language ? $message->inLanguage( $language )->useDatabase( false ) : $message )->plain();
		}
		return implode( ' ', $sentences );
	}

	/** @param string|null $label What to call the field, if not by its stored name */
	public static function ofProblem( Problem $problem, ?string $label = null ): Message {
		return wfMessage( "s3rm-problem-$problem->name" )
			->plaintextParams( $label ?? $problem->field, ...array_map( 'strval', $problem->details ) );
	}
}
