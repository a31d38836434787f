<?php

/**
 * Switches off every special page, API module, action and REST route of Page Forms and Semantic
 * MediaWiki but those listed here, and so also whatever a later version adds.
 */

declare( strict_types = 1 );

use MediaWiki\Output\OutputPage;
use MediaWiki\Registration\ExtensionRegistry;
use MediaWiki\SpecialPage\DisabledSpecialPage;

// The RDF export's addresses lead through URIResolver, and Property pages link to Types.
$wgS3RMKeptEntryPoints = [ 'FormEdit', 'Ask', 'ExportRDF', 'Properties', 'Types', 'URIResolver', 'ask' ];

$s3rmNotKept = static fn ( array $byName ): array
	=> array_diff_key( $byName, array_flip( $GLOBALS['wgS3RMKeptEntryPoints'] ) );

// An entry is theirs if its class, its factory or its file is.
$s3rmUnwanted = static fn ( array $registry ): array => array_filter(
	$s3rmNotKept( $registry ),
	static function ( mixed $spec ): bool {
		$code = is_array( $spec ) ? $spec['class'] ?? $spec['factory'] ?? $spec : $spec;
		$name = is_array( $code ) ? reset( $code ) : $code;
		$theirs = '~^\\\\?(SMW|PF[A-Z_])|(^|/|Extension\\\\)(PageForms|SemanticMediaWiki)\b~';
		return is_string( $name ) && preg_match( $theirs, $name );
	}
);

// These stay registered, because Page Forms fails on a page that it cannot look up.
$wgHooks['SpecialPage_initList'][] = static function ( array &$pages ) use ( $s3rmUnwanted ): void {
	foreach ( array_keys( $s3rmUnwanted( $pages ) ) as $name ) {
		$pages[$name] = DisabledSpecialPage::getCallback( $name );
	}
};

$wgHooks['MediaWikiServices'][] = static function () use ( $s3rmUnwanted ): void {
	$modules = [ 'wgAPIModules', 'wgAPIFormatModules', 'wgAPIListModules', 'wgAPIMetaModules', 'wgAPIPropModules' ];
	foreach ( [ ...$modules, 'wgActions', 'wgRestAPIAdditionalRouteFiles' ] as $registry ) {
		$GLOBALS[$registry] = array_diff_key( $GLOBALS[$registry], $s3rmUnwanted( $GLOBALS[$registry] ) );
	}
};

// MediaWiki 1.43 has no way to take a single route out.
$wgHooks['SetupAfterCache'][] = static function () use ( $s3rmUnwanted ): void {
	if ( MW_ENTRY_POINT !== 'rest' ) {
		return;
	}
	$routes = array_column( ExtensionRegistry::getInstance()->getAttribute( 'RestRoutes' ), null, 'path' );
	foreach ( array_keys( $s3rmUnwanted( $routes ) ) as $path ) {
		$address = '/rest.php' . strtok( $path, '{' );
		if ( str_contains( rawurldecode( $_SERVER['REQUEST_URI'] ), $address ) ) {
			http_response_code( 404 );
			exit;
		}
	}
};

// What would lead to them: the panel that asks `smwtask` about each page, and links beside values.
$wgDefaultUserOptions['smw-prefs-general-options-show-entity-issue-panel'] = false;
$wgHooks['BeforePageDisplay'][] = static function ( OutputPage $out ) use ( $s3rmNotKept ): void {
	$dead = $s3rmNotKept( [
		'Browse' => '.smwbrowse, #t-smwbrowselink',
		'SearchByProperty' => '.smwsearch',
		'WantedProperties' => '.smw-sp-properties-docu',
		'formcreate' => '#ca-formcreate',
	] );
	$out->addInlineStyle( implode( ', ', $dead ) . ' { display: none !important; }' );
};
