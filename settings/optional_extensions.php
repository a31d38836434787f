<?php

/** Loads Page Forms and Semantic MediaWiki where they are present. */

declare( strict_types = 1 );

use MediaWiki\MediaWikiServices;
use Wikimedia\ObjectCache\CachedBagOStuff;

$s3rmExtensions = $s3rmSetting( 'S3RM_EXTENSIONS_DIR' );

if ( $s3rmExtensions !== '' ) {
	if ( is_file( "$s3rmExtensions/vendor/autoload.php" ) ) {
		require_once "$s3rmExtensions/vendor/autoload.php";
	}
	if ( is_file( "$s3rmExtensions/SemanticMediaWiki/extension.json" ) ) {
		wfLoadExtension( 'SemanticMediaWiki', "$s3rmExtensions/SemanticMediaWiki/extension.json" );
		$smwgNamespacesWithSemanticLinks[3300] = true;
		// It asks the cache about a property once for every value. Scripts run too long to remember answers.
		if ( PHP_SAPI !== 'cli' ) {
			$smwgMainCacheType = 's3rm-remembering';
			$wgObjectCaches[$smwgMainCacheType] = [
				'factory' => static fn () => new CachedBagOStuff(
					MediaWikiServices::getInstance()->getObjectCacheFactory()->getLocalClusterInstance(),
					[ 'maxKeys' => 2000 ]
				),
			];
		}
	}
	if ( is_file( "$s3rmExtensions/PageForms/extension.json" ) ) {
		wfLoadExtension( 'PageForms', "$s3rmExtensions/PageForms/extension.json" );
		// Its spreadsheet editor knows nothing of how a Lesson's text is escaped.
		$wgRevokePermissions['*']['multipageedit'] = true;
	}
}
