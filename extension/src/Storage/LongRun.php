<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Deferred\DeferredUpdates;
use MediaWiki\MediaWikiServices;
use S3ResearchMemory\Model\Refusal;

/** For scripts that outlive a request. */
final class LongRun {

	/** MediaWiki would keep every statistic, and pages that other processes have since changed. */
	public static function releaseMemory(): void {
		$services = MediaWikiServices::getInstance();
		$services->getLinkCache()->clear();
		$services->getStatsdDataFactory()->clearData();
		$services->getStatsFactory()->flush();
	}

	/** Does the work in one transaction under the write lock, then what MediaWiki defers. */
	public static function transaction( callable $work ): mixed {
		return WriteLock::during( static function () use ( $work ): mixed {
			$databases = MediaWikiServices::getInstance()->getDBLoadBalancerFactory();
			$databases->beginPrimaryChanges( self::class );
			try {
				$result = $work();
			} catch ( Refusal $refusal ) {
				$databases->rollbackPrimaryChanges( self::class );
				throw $refusal;
			}
			$databases->commitPrimaryChanges( self::class );
			DeferredUpdates::doUpdates();
			return $result;
		} );
	}
}
