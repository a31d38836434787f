<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use RuntimeException;

/**
 * One file lock around every write to an SQLite wiki.
 *
 * Without it MediaWiki deadlocks there: LinksUpdate waits for a page lock inside a write
 * transaction, while that lock's holder waits for the database. The settings file loads
 * this class directly, before there is an autoloader or a service container.
 */
final class WriteLock {

	private static ?string $path = null;
	/** @var resource|null */
	private static $held = null;

	public static function useFile( string $path ): void {
		self::$path = $path;
	}

	/** Holds the lock until PHP ends the request, deferred updates included. */
	public static function holdForRequest(): void {
		if ( self::$path === null || self::$held ) {
			return;
		}
		$file = fopen( self::$path, 'ce' );
		if ( !$file || !flock( $file, LOCK_EX ) ) {
			throw new RuntimeException( 'Cannot lock ' . self::$path );
		}
		self::$held = $file;
	}

	/** Keep the work short: every save waits for it. */
	public static function during( callable $work ): mixed {
		if ( self::$path === null || self::$held ) {
			return $work();
		}
		self::holdForRequest();
		try {
			return $work();
		} finally {
			fclose( self::$held );
			self::$held = null;
			// flock keeps no queue, so a script that asked again at once would starve the waiters.
			usleep( 2000 );
		}
	}
}
