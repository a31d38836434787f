<?php

/**
 * When its disk is full, SQLite rolls back by itself, and MediaWiki's own ROLLBACK then fails.
 * MediaWiki would loop over that transaction for minutes while holding the write lock, so the
 * request ends here instead. Nothing of it was committed.
 */

declare( strict_types = 1 );

use Wikimedia\Rdbms\DBQueryError;

$wgHooks['LogException'][] = static function ( Throwable $error ): void {
	if ( !$error instanceof DBQueryError || $error->db->getType() !== 'sqlite' ) {
		return;
	}
	// After a deferred update the loop comes before that ROLLBACK is logged, so only a limit can end it.
	if ( $error->errno === 13 /* SQLITE_FULL */ || $error->errno === 10 /* SQLITE_IOERR */ ) {
		set_time_limit( 2 );
	}
	if ( $error->sql === 'ROLLBACK' ) {
		if ( !headers_sent() ) {
			header( 'Content-Type: text/plain; charset=utf-8', true, 503 );
		}
		echo "The wiki could not write to its database. Its disk may be full.\n";
		exit( 1 );
	}
};
