<?php

/**
 * The front door of every web request, under `php -S` and php-fpm alike. It lets through
 * MediaWiki's entry points and static assets, and nothing else.
 */

declare( strict_types = 1 );

// MediaWiki must be loaded in the global scope, so this only chooses the file.
$s3rmEntryPoint = ( static function (): ?string {
	$mediaWiki = getenv( 'MW_INSTALL_PATH' );
	$path = rawurldecode( explode( '?', $_SERVER['REQUEST_URI'], 2 )[0] );
	header( 'X-Content-Type-Options: nosniff' );

	$entryPoints = '~^(/(?:index|api|rest|load|opensearch_desc)\.php)(/.*)?$~sD';
	if ( preg_match( $entryPoints, $path === '/' ? '/index.php' : $path, $match ) ) {
		$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = $match[1];
		$_SERVER['SCRIPT_FILENAME'] = $mediaWiki . $match[1];
		$_SERVER['PATH_INFO'] = $match[2] ?? '';
		chdir( $mediaWiki );
		return $mediaWiki . $match[1];
	}

	$types = [
		'css' => 'text/css', 'js' => 'text/javascript', 'gif' => 'image/gif', 'ico' => 'image/x-icon',
		'jpg' => 'image/jpeg', 'png' => 'image/png', 'svg' => 'image/svg+xml', 'webp' => 'image/webp',
		'ttf' => 'font/ttf', 'woff' => 'font/woff', 'woff2' => 'font/woff2',
	];
	$folders = [
		[ '/resources/', "$mediaWiki/resources" ],
		[ '/skins/', "$mediaWiki/skins" ],
		[ '/extensions/S3ResearchMemory/', dirname( __DIR__ ) . '/extension' ],
		[ '/extensions/', getenv( 'S3RM_EXTENSIONS_DIR' ) ],
		[ '/extensions/', "$mediaWiki/extensions" ],
	];
	// No segment may start with a dot, which rules out both `..` and hidden files.
	$isAsset = preg_match( '~^(?:/[\w@-][\w@.-]*)+\.(\w+)$~D', $path, $match ) && isset( $types[$match[1]] );
	foreach ( $isAsset ? $folders : [] as [ $prefix, $folder ] ) {
		$file = "$folder/" . substr( $path, strlen( $prefix ) );
		if ( $folder && str_starts_with( $path, $prefix ) && is_file( $file ) ) {
			header( 'Content-Type: ' . $types[$match[1]] );
			header( 'Cache-Control: public, max-age=86400' );
			readfile( $file );
			return null;
		}
	}

	http_response_code( 404 );
	header( 'Content-Type: text/plain; charset=utf-8' );
	echo "Not found\n";
	return null;
} )();

if ( $s3rmEntryPoint !== null ) {
	require $s3rmEntryPoint;
}
