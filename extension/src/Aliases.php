<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

/** Keeps a class that has moved reachable under its released name. */
final class Aliases {

	/** Old class => new class. */
	private const MOVED = [
	];

	/**
	 * Needs no other autoloader, so a settings file may call it. A later call also covers the classes
	 * that were loaded with `require` in between.
	 *
	 * @param array<string,string> $moved
	 */
	public static function register( array $moved = self::MOVED ): void {
		// PHP does not autoload for a type hint or `instanceof`, so the old name must exist as soon as
		// the new one does. This loader therefore comes first, and loads the new names too.
		spl_autoload_register( static function ( string $class ) use ( $moved ): void {
			$new = $moved[$class] ?? $class;
			if ( in_array( $new, $moved, true ) ) {
				require_once __DIR__ . strtr( substr( $new, strlen( __NAMESPACE__ ) ), '\\', '/' ) . '.php';
				self::nameLoaded( array_intersect( $moved, [ $new ] ) );
			}
		}, prepend: true );
		self::nameLoaded( $moved );
	}

	private static function nameLoaded( array $moved ): void {
		foreach ( $moved as $old => $new ) {
			if ( self::isLoaded( $new ) && !self::isLoaded( $old ) ) {
				class_alias( $new, $old );
			}
		}
	}

	private static function isLoaded( string $name ): bool {
		return class_exists( $name, false ) || interface_exists( $name, false );
	}
}
