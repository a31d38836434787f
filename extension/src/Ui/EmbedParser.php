<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use League\CommonMark\Extension\CommonMark\Node\Inline\Image;
use League\CommonMark\Parser\Inline\InlineParserInterface;
use League\CommonMark\Parser\Inline\InlineParserMatch;
use League\CommonMark\Parser\InlineParserContext;

/** Reads Obsidian's ![[name|size]] as an image, if that image is kept. */
final class EmbedParser {

	/**
	 * An inner class, so that this one loads where the library is absent.
	 *
	 * @param array<string,string> $images By the note's reference to each
	 */
	public static function of( array $images ): InlineParserInterface {
		return new class( $images ) implements InlineParserInterface {
			public function __construct( private readonly array $images ) {
			}

			public function getMatchDefinition(): InlineParserMatch {
				return InlineParserMatch::regex( '!\[\[([^\[\]|\n]++)[^\[\]\n]*+\]\]' );
			}

			public function parse( InlineParserContext $inlineContext ): bool {
				$reference = trim( $inlineContext->getSubMatches()[0] );
				if ( !isset( $this->images[rawurldecode( $reference )] ) ) {
					return false;
				}
				$inlineContext->getCursor()->advanceBy( $inlineContext->getFullMatchLength() );
				$inlineContext->getContainer()->appendChild( new Image( $reference, $reference ) );
				return true;
			}
		};
	}
}
