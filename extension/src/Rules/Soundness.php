<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use S3ResearchMemory\Format\PageReader;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;

/** Reads a page's text and insists that it is a valid Lesson without secrets. */
final class Soundness {

	/** @throws Refusal */
	public static function read( string $text, string $pageId ): Lesson {
		$lesson = PageReader::read( $text );
		Refusal::throwIfAny( Validity::problems( $lesson, $pageId ) );
		Refusal::throwIfAny( Secrets::problems( $lesson ), Secrets::CODE );
		return $lesson;
	}
}
