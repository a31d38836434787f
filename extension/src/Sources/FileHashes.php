<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Sources;

use Wikimedia\ObjectCache\BagOStuff;
use Wikimedia\ObjectCache\HashBagOStuff;

/** The SHA-256 of files on disk, computed again only when the file system shows a change. */
final class FileHashes {

	/** File times are whole seconds, so a file this young could change again and look the same. */
	private const SETTLING_SECONDS = 2;

	private readonly BagOStuff $inThisProcess;

	public function __construct( private readonly BagOStuff $shared ) {
		$this->inThisProcess = new HashBagOStuff( [ 'maxKeys' => 100 ] );
	}

	/** @return string|null Null when the file cannot be read */
	public function of( string $path ): ?string {
		clearstatcache( true, $path );
		if ( !is_readable( $path ) ) {
			return null;
		}
		// Unlike the modification time, ctime cannot be set back by the program that alters a file.
		[ 'ino' => $inode, 'size' => $size, 'mtime' => $modified, 'ctime' => $changed ] = stat( $path );
		$state = [ $inode, $size, $modified, $changed ];
		$cache = time() - $changed < self::SETTLING_SECONDS ? $this->inThisProcess : $this->shared;
		$key = $cache->makeKey( 's3rm-sha256', sha1( $path ) );
		[ $knownState, $hash ] = $cache->get( $key ) ?: [ null, null ];
		if ( $knownState !== $state ) {
			$hash = hash_file( 'sha256', $path ) ?: null;
			$cache->set( $key, [ $state, $hash ], BagOStuff::TTL_MONTH );
		}
		return $hash;
	}
}
