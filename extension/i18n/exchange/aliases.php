<?php

declare( strict_types = 1 );

$specialPageAliases = [
	'en' => [ 'CiteLesson' => [ 'CiteLesson' ] ],
	'ko' => [ 'CiteLesson' => [ 'CiteLesson', '메모인용' ] ],
];
