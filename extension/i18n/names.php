<?php

declare( strict_types = 1 );

$magicWords = [
	'en' => [
		'lesson_facts' => [ 0, 'lesson_facts' ],
		'lessons_live' => [ 0, 'lessons_live' ],
	],
];
