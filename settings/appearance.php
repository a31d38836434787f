<?php

/** Keeps the skin's own panels out of the way of Lessons. */

declare( strict_types = 1 );

$wgDefaultUserOptions['vector-appearance-pinned'] = 0;
$wgDefaultUserOptions['vector-page-tools-pinned'] = 0;
$wgVectorWvuiSearchOptions = [ 'showThumbnail' => false, 'showDescription' => true ];
$wgNamespacesWithSubpages[NS_HELP] = true;
// A saved Lesson needs nobody's approval, so nothing is marked as waiting for one.
$wgUseRCPatrol = $wgUseNPPatrol = $wgUseFilePatrol = false;
