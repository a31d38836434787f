<?php

/**
 * When its disk is full, SQLite rolls back by itself, and MediaWiki's own ROLLBACK then fails.
 * MediaWiki would loop over that transaction for minutes while holding the write lock, so the
 * request ends here instead. Nothing of it was committed.
 */

declare( strict_types = 1 );

use Wikimedia\Rdbms\DBQueryError;

$wgHooks['LogException'][] = static function ( Throwable $error ): void {
	if ( $error instanceof DBQueryError && $error->sql === 'ROLLBACK' && $error->db->getType() === 'sqlite' ) {
		if ( !headers_sent() ) {
			header( 'Content-Type: text/plain; charset=utf-8', true, 503 );
		}
		echo "The wiki could not write to its database. Its disk may be full.\n";
		exit( 1 );
	}
};
