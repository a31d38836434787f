<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use S3ResearchMemory\Model\Refusal;
use Wikimedia\Rdbms\IConnectionProvider;
use Wikimedia\ScopedCallback;

/** Makes agents' writes to one Lesson take turns on MariaDB. SQLite has Storage\WriteLock, and would deadlock here. */
final class LessonLock {

	private const WAIT_SECONDS = 10;

	public function __construct( private readonly IConnectionProvider $databases ) {
	}

	/**
	 * Also ends the transaction's snapshot, so that what is read next is the latest.
	 *
	 * @param string[] $names
	 * @return ScopedCallback[] Each lock lasts until these are dropped and the transaction has ended
	 */
	public function acquire( array $names ): array {
		$db = $this->databases->getPrimaryDatabase();
		if ( $db->getType() === 'sqlite' ) {
			return [];
		}
		// One order for everyone, or two writers could each hold what the other waits for.
		sort( $names, SORT_STRING );
		$caller = __METHOD__;
		return array_map(
			static fn ( string $name ) =>
				$db->getScopedLockAndFlush( sha1( "s3rm {$db->getDomainID()} $name" ), $caller, self::WAIT_SECONDS )
				?? throw Refusal::of( PageSaver::RETRY, 'race', 'page' ),
			array_unique( $names )
		);
	}
}
