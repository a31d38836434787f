<?php

declare( strict_types = 1 );

use MediaWiki\SpecialPage\DisabledSpecialPage;
use S3ResearchMemory\Sources\SourceTypes;

require_once __DIR__ . '/../extension/src/Sources/SourceTypes.php';

$wgEnableUploads = true;
$wgS3RMAllUploadsAreSources = true;
$wgFileExtensions = SourceTypes::extensions();
$wgMaxUploadSize = SourceTypes::MOST_BYTES;
$wgCapitalLinkOverrides[NS_FILE] = false;

// No web server sees the upload folder. The extension serves each file, as a type that cannot run.
$wgUploadPath = "$wgScriptPath/rest.php/s3rm/v1/sources";
$wgHashedUploadDirectory = false;
$wgUseImageResize = false;
$wgUseImageMagick = false;
$wgTrustedMediaFormats[] = MEDIATYPE_TEXT;
$wgSpecialPages['UploadStash'] = static fn () => new DisabledSpecialPage( 'UploadStash' );

// MediaWiki's guesses refuse a log that quotes HTML or a script, so Sources\SourceRules judges instead.
$wgVerifyMimeType = false;
$wgDisableUploadScriptChecks = true;
// It would also refuse "train.py.log" for its middle part. The last part must still be one of those above.
$wgProhibitedFileExtensions = [];

// Evidence cites a file by its name.
$wgRevokePermissions['*']['movefile'] = true;
$wgGroupPermissions['user']['reupload'] = false;
$wgGroupPermissions['user']['reupload-own'] = true;
