<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\MediaWikiServices;

/** For scripts that outlive a request. */
final class LongRun {

	/** MediaWiki would keep every statistic, and pages that other processes have since changed. */
	public static function releaseMemory(): void {
		$services = MediaWikiServices::getInstance();
		$services->getLinkCache()->clear();
		$services->getStatsdDataFactory()->clearData();
		$services->getStatsFactory()->flush();
	}
}
