<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

use Normalizer;

/** When two topics are the same, and the catalogue of mechanisms. */
final class Topics {

	private const SHIPPED = __DIR__ . '/../../../schema/mechanisms.json';
	private const SEPARATORS = '/[\s\p{Z}_\-\x{2010}-\x{2015}\x{2212}]+/u';

	/** @var array<string,array> By key */
	private array $mechanisms = [];
	/** @var array<string,string> The key of each folded name of a mechanism */
	private array $keys = [];

	/** @param array[] $additions The lab's mechanisms. The first to claim a name keeps it. */
	public function __construct( array $additions = [] ) {
		foreach ( [ ...json_decode( file_get_contents( self::SHIPPED ), true ), ...$additions ] as $entry ) {
			$key = $this->key( $entry['name']['en'] );
			$this->mechanisms[$key] ??= $entry;
			foreach ( [ ...array_values( $entry['name'] ), ...$entry['other_names'] ?? [] ] as $name ) {
				$this->keys[self::folded( $name )] ??= $key;
			}
		}
	}

	/** The topic without its case, spacing and hyphens. */
	public static function folded( string $topic ): string {
		$composed = Normalizer::normalize( mb_scrub( $topic, 'UTF-8' ), Normalizer::FORM_KC );
		return preg_replace( self::SEPARATORS, '', mb_strtolower( $composed ) );
	}

	/** What all the spellings and names of one topic share. */
	public function key( string $topic ): string {
		$spelling = self::folded( $topic );
		return $this->keys[$spelling] ?? $spelling;
	}

	/** @return string[] Every folded name of the topic */
	public function spellings( string $topic ): array {
		$key = $this->key( $topic );
		return array_map( 'strval', array_keys( $this->keys, $key, true ) ) ?: [ $key ];
	}

	/** @return array|null Its entry in the catalogue, if the topic is a mechanism */
	public function mechanism( string $topic ): ?array {
		return $this->mechanisms[$this->key( $topic )] ?? null;
	}

	/** @param array<string,string> $texts A mechanism's name or sentence */
	public static function inLanguage( array $texts, string $code ): string {
		return $texts[$code] ?? $texts['en'];
	}
}
