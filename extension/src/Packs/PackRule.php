<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Packs;

use Generator;

/**
 * A JSON Schema in the keywords that PackSyntax allows.
 * As in the core rules, empty text and an empty list count as absent.
 */
final class PackRule {

	private readonly string $advice;

	public function __construct(
		private readonly array $schema, private readonly string $location = '', string $outerAdvice = ''
	) {
		$this->advice = $schema['description'] ?? $outerAdvice;
	}

	public static function regex( string $pattern ): string {
		return "\x01$pattern\x01uD";
	}

	/** @return Generator<Violation> */
	public function violations( string|array $value, array $path = [] ): Generator {
		foreach ( $this->schema as $keyword => $limit ) {
			if ( !$this->meets( $value, $keyword, $limit ) ) {
				$shown = json_encode( $limit, JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES );
				yield new Violation( $path, "$this->location/$keyword", "$keyword $shown", $this->advice );
			}
		}
		foreach ( $this->schema['required'] ?? [] as $name ) {
			if ( $value[$name] === '' || $value[$name] === [] ) {
				yield new Violation( [ ...$path, $name ], "$this->location/required", 'required', $this->advice );
			}
		}
		foreach ( array_keys( $this->schema['properties'] ?? [] ) as $name ) {
			if ( $value[$name] !== '' ) {
				yield from $this->part( 'properties', $name )->violations( $value[$name], [ ...$path, $name ] );
			}
		}
		foreach ( isset( $this->schema['items'] ) ? $value : [] as $index => $item ) {
			yield from $this->part( 'items' )->violations( $item, [ ...$path, $index ] );
		}
		foreach ( array_keys( $this->schema['allOf'] ?? [] ) as $index ) {
			yield from $this->part( 'allOf', $index )->violations( $value, $path );
		}
		if ( isset( $this->schema['if'] ) ) {
			yield from $this->part( $this->part( 'if' )->holds( $value ) ? 'then' : 'else' )
				->violations( $value, $path );
		}
	}

	private function holds( string|array $value ): bool {
		return !$this->violations( $value )->valid();
	}

	private function meets( string|array $value, string $keyword, mixed $limit ): bool {
		return match ( $keyword ) {
			'const' => $value === $limit,
			'enum' => in_array( $value, $limit, true ),
			'pattern' => preg_match( self::regex( $limit ), $value ) === 1,
			'minLength' => mb_strlen( $value ) >= $limit,
			'maxLength' => mb_strlen( $value ) <= $limit,
			'minItems' => count( $value ) >= $limit,
			'maxItems' => count( $value ) <= $limit,
			'contains' => (bool)array_filter( $value, $this->part( 'contains' )->holds( ... ) ),
			default => true,
		};
	}

	private function part( string|int ...$keys ): self {
		$schema = $this->schema;
		foreach ( $keys as $key ) {
			$schema = $schema[$key] ?? [];
		}
		return new self( $schema, "$this->location/" . implode( '/', $keys ), $this->advice );
	}
}
