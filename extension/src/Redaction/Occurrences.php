<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Redaction;

use MediaWiki\Title\Title;

/** Where a leak stands under one page's name, by the IDs of revisions and log entries. */
final class Occurrences {

	/** @var int[] */
	public array $revisions = [];
	/** @var int[] */
	public array $summaries = [];
	/** @var int[] */
	public array $logEntries = [];

	public function __construct( public readonly Title $page ) {
	}
}
