<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Format\PageReader;
use S3ResearchMemory\Format\PageWriter;

final class PageFormatTest extends TestCase {

	private const PIECES = [
		'{{', '}}', '[[', ']]', '|', '=', "\n", ' ', '~', '_', '&', '#', '124', ';', '&#38;', '<nowiki>', '<!--',
		"\n|title=", "\n}}\n{{Lesson evidence\n", "\u{338}", "\u{FFFF}", '한', '😀', "\t", '\\', '$1', '0',
	];

	public function testAnyTextComesBackAndIsInertOnThePage(): void {
		mt_srand( 1 );
		for ( $round = 0; $round < 2000; $round++ ) {
			$text = '';
			for ( $count = mt_rand( 1, 12 ); $count; $count-- ) {
				$text .= self::PIECES[mt_rand( 0, count( self::PIECES ) - 1 )];
			}
			$lesson = Samples::lesson( [
				'observation' => $text, 'citations' => [ Samples::evidence( [ 'note' => $text ] ) ],
			] );
			$page = PageWriter::write( $lesson );
			$this->assertSame( $lesson->toArray(), PageReader::read( $page )->toArray() );
			$this->assertDoesNotMatchRegularExpression( '/[<>\[\]]|~~~|__|.\||.\{\{|.\}\}|=\x{338}/u', $page );
			$this->assertSame( 2, substr_count( $page, '{{' ) );
		}
	}

	public function testHandWrittenPagesAreUnderstood(): void {
		$lesson = PageReader::read(
			" {{lesson | title = T|confidence=low\r\n |observation=cat x | grep -v a |b=c {{x}} &amp; &#65;\r\n}}\n\n"
			. '{{Template:Lesson_relation|relation=supports|to_lesson=abc}}'
			. "{{Lesson verification\n|claim_fields=observation,title\n}}\n"
		);
		$this->assertSame( 'T', $lesson->fields['title'] );
		$this->assertSame( 'cat x | grep -v a |b=c {{x}} &amp; &#65;', $lesson->fields['observation'] );
		$this->assertSame( 'abc', $lesson->relations[0]['to_lesson'] );
		$this->assertSame( [ 'observation', 'title' ], $lesson->verifications[0]['claim_fields'] );
	}

	public static function provideFaults(): array {
		$layout = 'invalid_request: page layout';
		return [
			'empty' => [ '', $layout ],
			'a redirect' => [ '#REDIRECT [[Lesson:abc]]', $layout ],
			'text before' => [ "Hello\n{{Lesson\n|title=T\n}}", $layout ],
			'text after' => [ "{{Lesson\n|title=T\n}}\n[[Category:X]]", $layout ],
			'another template' => [ "{{Lesson\n|title=T\n}}\n{{Other}}", $layout ],
			'two Lessons' => [ "{{Lesson\n|title=T\n}}\n{{Lesson\n|title=U\n}}", $layout ],
			'evidence first' => [ "{{Lesson evidence\n|citation=c\n}}", $layout ],
			'unclosed' => [ "{{Lesson\n|title=T", $layout ],
			'unknown field' => [ "{{Lesson\n|titel=T\n}}", 'invalid_request: titel unknown' ],
			'a list as a field' => [ "{{Lesson\n|citations=T\n}}", 'invalid_request: citations unknown' ],
			'a field twice' => [ "{{Lesson\n|title=T\n|title=U\n}}", 'invalid_request: title repeated' ],
			'no field name' => [ '{{Lesson|T}}', 'invalid_request: page unnamed' ],
			'too large' => [ str_repeat( 'x', 1048577 ), 'limit_exceeded: page page-size' ],
			'too many' => [
				'{{Lesson}}' . str_repeat( '{{Lesson evidence}}', 101 ), 'limit_exceeded: citations too-many'
			],
		];
	}

	/** @dataProvider provideFaults */
	public function testWhatIsNotALessonIsRefused( string $page, string $expected ): void {
		$this->assertSame( $expected, Samples::refusalOf( static fn () => PageReader::read( $page ) ) );
	}
}
