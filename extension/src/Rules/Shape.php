<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use Generator;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Time;

/**
 * Checks normalised values against the keywords that the Lesson schema uses.
 * Empty text counts as absent, which a general JSON Schema validator cannot be told.
 */
final class Shape {

	private const WEB_ADDRESS = '~^https?://[^\s\p{Z}/?#@:\\\\][^\s\p{Z}/?#@\\\\]*+(?:[/?#][^\s\p{Z}]*+)?$~iuD';

	/** @return Generator<Problem> */
	public static function problems( mixed $value, array $rule, string $path = '' ): Generator {
		if ( $rule['type'] === 'string' && is_string( $value ) ) {
			$problem = self::ofText( $value, $rule, $path );
			yield from $problem ? [ $problem ] : [];
		} elseif ( $rule['type'] === 'array' && is_array( $value ) && array_is_list( $value ) ) {
			yield from self::ofList( $value, $rule, $path );
		} elseif ( $rule['type'] === 'object' && is_array( $value ) ) {
			yield from self::ofObject( $value, $rule, $path );
		} else {
			yield new Problem( 'type', $path, [ $rule['type'] ] );
		}
	}

	private static function ofObject( array $value, array $rule, string $path ): Generator {
		yield from Path::unknownMembers( $value, $rule['properties'], $path );
		foreach ( $rule['properties'] as $name => $memberRule ) {
			if ( ( $value[$name] ?? '' ) !== '' ) {
				yield from self::problems( $value[$name], $memberRule, Path::member( $path, $name ) );
			} elseif ( in_array( $name, $rule['required'], true ) ) {
				yield new Problem( 'missing', Path::member( $path, $name ) );
			}
		}
	}

	private static function ofList( array $items, array $rule, string $path ): Generator {
		if ( count( $items ) > ( $rule['maxItems'] ?? INF ) ) {
			yield new Problem( 'too-many', $path, [ $rule['maxItems'] ] );
			return;
		}
		if ( count( $items ) < ( $rule['minItems'] ?? 0 ) ) {
			yield new Problem( 'missing', $path );
		}
		$distinct = isset( $rule['uniqueItems'] ) ? array_unique( array_map( 'json_encode', $items ) ) : $items;
		if ( count( $distinct ) < count( $items ) ) {
			yield new Problem( 'repeated', $path );
		}
		foreach ( $items as $index => $item ) {
			yield from self::problems( $item, $rule['items'], Path::item( $path, $index ) );
		}
	}

	private static function ofText( string $text, array $rule, string $path ): ?Problem {
		$length = mb_strlen( $text );
		$format = $rule['format'] ?? '';
		return match ( true ) {
			$length > ( $rule['maxLength'] ?? INF )
				=> new Problem( 'too-long', $path, [ $rule['maxLength'], $length ] ),
			$length < ( $rule['minLength'] ?? 1 ) => new Problem( 'too-short', $path, [ $rule['minLength'] ?? 1 ] ),
			isset( $rule['enum'] ) && !in_array( $text, $rule['enum'], true )
				=> new Problem( 'choice', $path, [ implode( ', ', $rule['enum'] ) ] ),
			isset( $rule['pattern'] ) && !preg_match( "/{$rule['pattern']}/D", $text )
				=> new Problem( 'pattern', $path, [ $rule['pattern'] ] ),
			isset( $rule['x-one-line'] ) && str_contains( $text, "\n" ) => new Problem( 'one-line', $path ),
			$format === 'uri' && !preg_match( self::WEB_ADDRESS, $text ) => new Problem( 'url', $path ),
			$format === 'date-time' && Time::parse( $text ) === null => new Problem( 'time', $path ),
			default => null,
		};
	}
}
