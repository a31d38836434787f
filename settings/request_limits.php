<?php

declare( strict_types = 1 );

use S3ResearchMemory\Api\RequestLimits;

if ( MW_ENTRY_POINT !== 'cli' ) {
	$wgExtensionFunctions[] = static fn () => RequestLimits::apply();
}

// A purge that also updates links parses up to 50 pages, and on SQLite needs the write lock.
$wgRateLimits['linkpurge']['anon'] = [ 0, 60 ];
// Anyone can have wikitext parsed, and each inclusion of a special page costs as much as a page view.
$wgExpensiveParserFunctionLimit = 5;
