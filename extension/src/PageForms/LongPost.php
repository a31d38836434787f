<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\PageForms;

use MediaWiki\Request\WebRequest;

/** Recovers the fields that PHP drops from a form with more than max_input_vars of them. */
final class LongPost {

	/** Well above the fields of the largest Lesson. */
	private const MOST_FIELDS = 5000;

	public static function recover( WebRequest $request ): void {
		if ( !str_starts_with( (string)$request->getHeader( 'Content-Type' ), 'application/x-www-form-urlencoded' ) ) {
			return;
		}
		$limit = max( 1, (int)ini_get( 'max_input_vars' ) );
		$pairs = explode( '&', $request->getRawInput(), self::MOST_FIELDS );
		if ( count( $pairs ) <= $limit || count( $pairs ) === self::MOST_FIELDS ) {
			return;
		}
		$values = [];
		foreach ( array_chunk( $pairs, $limit ) as $chunk ) {
			parse_str( implode( '&', $chunk ), $some );
			$values = array_replace_recursive( $values, $some );
		}
		foreach ( $values as $name => $value ) {
			$request->setVal( (string)$name, $value );
		}
	}
}
