<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** Joins two edits of one Lesson, field by field and entry by entry. */
final class Merge {

	public const MINE = 'mine';
	public const THEIRS = 'theirs';

	/** @var array<string,Clash> */
	private array $clashes = [];

	/** @param array<string,string> $choices The side that wins, by the clash's name */
	public function __construct( private readonly array $choices = [] ) {
	}

	/** @return array<string,array> By identity; an entry that has none yet, or repeats one, stands alone */
	public static function keyed( string $list, array $entries ): array {
		$keyed = [];
		foreach ( $entries as $index => $entry ) {
			$key = Schema::identity( $list, $entry );
			$keyed[$key === '' || isset( $keyed[$key] ) ? "\n\n$index" : $key] = $entry;
		}
		return $keyed;
	}

	/** Each side is a Lesson's array, or the same part of one. */
	public function lessons( array $base, array $mine, array $theirs ): array {
		$merged = [];
		foreach ( array_keys( $theirs ) as $name ) {
			$sides = [ $base[$name], $mine[$name], $theirs[$name] ];
			$merged[$name] = isset( Schema::lists()[$name] )
				? $this->entries( $name, ...$sides )
				: $this->value( $name, null, ...$sides );
		}
		return $merged;
	}

	/** Null stands for an entry that is not there. */
	public function entry( string $list, ?array $base, ?array $mine, ?array $theirs ): ?array {
		if ( !$mine || !$theirs ) {
			return $this->value( $list, $base, $base, $mine, $theirs );
		}
		$merged = [];
		foreach ( $theirs as $name => $value ) {
			$merged[$name] = $this->value( $name, $base ?? $theirs, $base[$name] ?? '', $mine[$name], $value );
		}
		return $merged;
	}

	/** @return array<string,Clash> Those met so far, settled or not, by name */
	public function clashes(): array {
		return $this->clashes;
	}

	public function isSettled(): bool {
		return !array_diff_key( $this->clashes, $this->choices );
	}

	private function entries( string $list, array $base, array $mine, array $theirs ): array {
		// Also keeps a new order.
		if ( $theirs === $base ) {
			return $mine;
		}
		[ $base, $mine, $theirs ] = array_map(
			static fn ( array $side ) => self::keyed( $list, $side ), [ $base, $mine, $theirs ]
		);
		$merged = [];
		foreach ( array_keys( $theirs + $mine ) as $key ) {
			$merged[] = $this->entry( $list, $base[$key] ?? null, $mine[$key] ?? null, $theirs[$key] ?? null );
		}
		return array_values( array_filter( $merged ) );
	}

	private function value( string $field, ?array $entry, mixed $base, mixed $mine, mixed $theirs ): mixed {
		if ( $mine === $base || $mine === $theirs ) {
			return $theirs;
		}
		if ( $theirs === $base ) {
			return $mine;
		}
		$clash = new Clash( $field, $entry, $theirs );
		$this->clashes[$clash->name()] = $clash;
		return ( $this->choices[$clash->name()] ?? null ) === self::MINE ? $mine : $theirs;
	}
}
