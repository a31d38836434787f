<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Output\Hook\BeforePageDisplayHook;
use S3ResearchMemory\Model\Schema;

/** Adds what the adapter suggests: similar Lessons to a Lesson's page, and topics to the forms. */
final class SuggestionHooks implements BeforePageDisplayHook {

	/** @inheritDoc */
	public function onBeforePageDisplay( $out, $skin ): void {
		if ( $out->getTitle()->inNamespace( NS_LESSON ) && $out->isArticle() && $out->isRevisionCurrent() ) {
			$out->addModules( 'ext.s3rm.similar' );
		}
		if ( in_array( 'ext.s3rm.form', $out->getModules(), true ) ) {
			$out->addModules( 'ext.s3rm.topicSuggestions' );
			$out->addJsConfigVars( 's3rmCoreFields', Schema::coreFields() );
		}
	}
}
