<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use PDO;
use PDOException;

/**
 * The change feed's usual answer, "nothing has changed", straight from an SQLite wiki's log.
 * Only for a front door written against release 1: it asks nobody who the caller is.
 */
final class FeedShortcut {

	/** @return bool Whether the request is answered. In any doubt it is left to MediaWiki. */
	public static function answer( string $databaseFile, mixed $since ): bool {
		$options = [ PDO::SQLITE_ATTR_OPEN_FLAGS => PDO::SQLITE_OPEN_READONLY, PDO::ATTR_TIMEOUT => 0 ];
		try {
			$head = ( new PDO( "sqlite:$databaseFile", options: $options ) )
				->query( "SELECT sc_number || '.' || sc_nonce FROM s3rm_change ORDER BY sc_number DESC LIMIT 1" )
				->fetchColumn();
		} catch ( PDOException ) {
			return false;
		}
		if ( $head !== $since ) {
			return false;
		}
		header( 'Content-Type: application/json' );
		header( 'Cache-Control: no-store' );
		echo json_encode( [ 'reset' => false, 'position' => $head, 'more' => false, 'changes' => [] ] );
		return true;
	}
}
