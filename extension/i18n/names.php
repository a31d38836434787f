<?php

declare( strict_types = 1 );

$magicWords = [
	'en' => [
		'lesson_facts' => [ 0, 'lesson_facts' ],
		'lesson_trust' => [ 0, 'lesson_trust' ],
		'lessons_live' => [ 0, 'lessons_live' ],
	],
];
