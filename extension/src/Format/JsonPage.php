<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Format;

use JsonException;
use S3ResearchMemory\Model\Refusal;

/** Decodes a page of JSON that an administrator keeps. */
final class JsonPage {

	/**
	 * @param string $name What a refusal calls the page
	 * @throws Refusal
	 */
	public static function decode( string $json, string $name, int $mostBytes, int $deepest ): mixed {
		if ( strlen( $json ) > $mostBytes ) {
			throw Refusal::of( 'limit_exceeded', 'pack-size', $name, $mostBytes >> 10 );
		}
		try {
			return json_decode( $json, true, $deepest, JSON_THROW_ON_ERROR );
		} catch ( JsonException $error ) {
			throw Refusal::of( Refusal::INVALID, 'pack-json', $name, $error->getMessage() );
		}
	}
}
