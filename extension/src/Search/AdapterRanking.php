<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Http\HttpRequestFactory;

/** Asks the adapter for the ranking that agents get. */
final class AdapterRanking {

	private const TIMEOUTS = [ 'connectTimeout' => 1, 'timeout' => 4 ];

	public function __construct( private readonly HttpRequestFactory $http, private readonly string $adapterUrl ) {
	}

	/**
	 * @param array $question The body of POST /candidates
	 * @return string[]|null IDs, best first; null when the adapter does not answer
	 */
	public function ask( array $question ): ?array {
		if ( $this->adapterUrl === '' ) {
			return null;
		}
		$request = $this->http->create(
			rtrim( $this->adapterUrl, '/' ) . '/candidates',
			[ 'method' => 'POST', 'postData' => json_encode( $question ), 'noProxy' => true ] + self::TIMEOUTS,
			__METHOD__
		);
		$request->setHeader( 'Content-Type', 'application/json' );
		$items = $request->execute()->isOK() ? json_decode( $request->getContent(), true )['items'] ?? null : null;
		return is_array( $items ) ? array_column( $items, 'id' ) : null;
	}
}
