<?php

/** Loads Page Forms and Semantic MediaWiki where they are present. */

declare( strict_types = 1 );

$s3rmExtensions = $s3rmSetting( 'S3RM_EXTENSIONS_DIR' );

if ( $s3rmExtensions !== '' ) {
	if ( is_file( "$s3rmExtensions/vendor/autoload.php" ) ) {
		require_once "$s3rmExtensions/vendor/autoload.php";
	}
	if ( is_file( "$s3rmExtensions/SemanticMediaWiki/extension.json" ) ) {
		wfLoadExtension( 'SemanticMediaWiki', "$s3rmExtensions/SemanticMediaWiki/extension.json" );
		$smwgNamespacesWithSemanticLinks[3300] = true;
	}
	if ( is_file( "$s3rmExtensions/PageForms/extension.json" ) ) {
		wfLoadExtension( 'PageForms', "$s3rmExtensions/PageForms/extension.json" );
		// Its spreadsheet editor knows nothing of how a Lesson's text is escaped.
		$wgRevokePermissions['*']['multipageedit'] = true;
	}
}
