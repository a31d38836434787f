<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

use MediaWiki\Installer\Hook\LoadExtensionSchemaUpdatesHook;
use S3ResearchMemory\Gate\LessonAwareWikitextHandler;

/** What the extension needs of a wiki before any page is served. */
final class Setup implements LoadExtensionSchemaUpdatesHook {

	public static function onRegistration(): void {
		Aliases::register();
		$GLOBALS['wgContentHandlers'][CONTENT_MODEL_WIKITEXT]['class'] = LessonAwareWikitextHandler::class;
	}

	/** @inheritDoc */
	public function onLoadExtensionSchemaUpdates( $updater ): void {
		// The last table of the file, so that an interrupted installation runs it again.
		$updater->addExtensionTable( 's3rm_counter', __DIR__ . "/../sql/{$updater->getDB()->getType()}.sql" );
	}
}
