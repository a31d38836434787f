<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Context\RequestContext;
use MediaWiki\Request\WebRequest;
use S3ResearchMemory\Model\CombiningMarks;

/** Bounds what MediaWiki spends on a request's text, which it normalises and parses before it checks a size. */
final class RequestLimits {

	private const MOST_VISITOR_KIB = 64;
	private const MOST_VISITOR_TEMPLATE_CALLS = 200;

	/** Runs before MediaWiki reads the title or any other value. */
	public static function apply(): void {
		$request = RequestContext::getMain()->getRequest();
		$values = $_POST + $_GET;
		if ( self::isCostly( $values ) && !self::isLoggedIn( $request ) ) {
			self::refuse();
		}
		array_walk_recursive( $values, static function ( string &$value ): void {
			// A query in an old encoding is left for MediaWiki to convert, unless it has marks to order.
			$valid = mb_scrub( $value, 'UTF-8' );
			$ordered = CombiningMarks::ordered( $valid );
			$value = $ordered === $valid ? $value : $ordered;
		} );
		foreach ( $values as $name => $value ) {
			if ( $value !== ( $_POST[$name] ?? $_GET[$name] ) ) {
				$request->setVal( (string)$name, $value );
			}
		}
	}

	/** Looks at what arrived, since a body need not state its length. */
	private static function isCostly( array $values ): bool {
		$most = self::MOST_VISITOR_KIB << 10;
		$body = $_POST ? '' : file_get_contents( 'php://input', length: $most + 1 );
		$sent = serialize( [ $values, json_decode( $body ) ] );
		return max( strlen( $body ), strlen( $sent ) ) > $most
			|| substr_count( $sent, '{{' ) > self::MOST_VISITOR_TEMPLATE_CALLS;
	}

	private static function isLoggedIn( WebRequest $request ): bool {
		return !defined( 'MW_NO_SESSION' ) && $request->getSession()->getUser()->isRegistered();
	}

	private static function refuse(): never {
		$message = wfMessage( 's3rm-visitor-size', self::MOST_VISITOR_KIB, self::MOST_VISITOR_TEMPLATE_CALLS )
			->useDatabase( false );
		if ( MW_ENTRY_POINT === 'api' ) {
			// As the API would say it, so that a client whose session ended logs in again.
			header( 'Content-Type: application/json' );
			$info = $message->inLanguage( 'en' )->plain();
			echo json_encode( [ 'error' => [ 'code' => 'notloggedin', 'info' => $info ] ] );
		} else {
			header( 'Content-Type: text/plain; charset=utf-8', true, 413 );
			echo $message->inContentLanguage()->plain(), "\n";
		}
		exit;
	}
}
