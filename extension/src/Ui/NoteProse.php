<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use League\CommonMark\Environment\Environment;
use League\CommonMark\Extension\CommonMark\CommonMarkCoreExtension;
use League\CommonMark\Extension\CommonMark\Node\Block\Heading;
use League\CommonMark\Extension\CommonMark\Node\Block\HtmlBlock;
use League\CommonMark\Extension\CommonMark\Node\Block\IndentedCode;
use League\CommonMark\Extension\CommonMark\Node\Inline\AbstractWebResource;
use League\CommonMark\Extension\CommonMark\Node\Inline\Image;
use League\CommonMark\Extension\CommonMark\Node\Inline\Link;
use League\CommonMark\Extension\GithubFlavoredMarkdownExtension;
use League\CommonMark\Node\Inline\Text;
use League\CommonMark\Node\Node;
use League\CommonMark\Parser\MarkdownParser;
use League\CommonMark\Renderer\HtmlRenderer;

/** Shows a field of a Lesson that was imported from Markdown. HTML stays text, and only kept images load. */
final class NoteProse {

	/** Where Debian's package puts it, on PHP's include path. */
	private const LIBRARY = 'League/CommonMark/autoload.php';
	/** The library fills up short rows, so a few thousand characters could make millions of cells. */
	private const MOST_CELLS = 20_000;

	/**
	 * @param array<string,string> $images The address of each kept image, by the note's reference to it
	 * @param int $level Of the field's own heading
	 */
	public static function html( string $text, array $images, int $level ): string {
		$lines = explode( "\n", $text );
		$columns = max( array_map( static fn ( string $line ) => substr_count( $line, '|' ), $lines ) );
		if ( $columns * count( $lines ) > self::MOST_CELLS || !self::loadLibrary() ) {
			return Prose::html( $text );
		}
		$environment = new Environment( [
			'html_input' => 'escape',
			'allow_unsafe_links' => false,
			'max_nesting_level' => 20,
			// As in Obsidian and Notion, and for the "Name: value" lines that the import writes.
			'renderer' => [ 'soft_break' => "<br>\n" ],
		] );
		$environment->addExtension( new CommonMarkCoreExtension() )
			->addExtension( new GithubFlavoredMarkdownExtension() )
			->addInlineParser( EmbedParser::of( $images ), 100 );
		$document = ( new MarkdownParser( $environment ) )->parse( $text );
		self::adapt( iterator_to_array( $document->iterator(), false ), $images, $level );
		$html = (string)( new HtmlRenderer( $environment ) )->renderDocument( $document );
		// The tab stop lets a keyboard scroll a wide block.
		$html = strtr( $html, [ '<pre>' => '<pre tabindex="0">', '<table>' => '<table tabindex="0">' ] );
		return "<div class=\"s3rm-prose s3rm-note\" dir=\"auto\">$html</div>";
	}

	private static function loadLibrary(): bool {
		if ( !class_exists( Environment::class ) && stream_resolve_include_path( self::LIBRARY ) ) {
			require_once self::LIBRARY;
		}
		return class_exists( Environment::class );
	}

	/** @param Node[] $nodes */
	private static function adapt( array $nodes, array $images, int $level ): void {
		$above = [];
		foreach ( $nodes as $node ) {
			if ( $node instanceof Heading ) {
				// Beneath the field's heading, with no level skipped.
				$own = $node->getLevel();
				$above = [ ...array_filter( $above, static fn ( int $each ) => $each < $own ), $own ];
				$node->setLevel( min( 6, $level + count( $above ) ) );
			} elseif ( $node instanceof Image && isset( $images[rawurldecode( $node->getUrl() )] ) ) {
				$node->setUrl( $images[rawurldecode( $node->getUrl() )] );
				$node->data->set( 'attributes', [ 'class' => 's3rm-image', 'loading' => 'lazy' ] );
			} elseif ( $node instanceof AbstractWebResource ) {
				self::linkOrText( $node );
			} elseif ( $node instanceof HtmlBlock ) {
				// Escaped as it is, it would lose its line ends and run into the next block.
				$code = new IndentedCode();
				$code->setLiteral( $node->getLiteral() );
				$node->replaceWith( $code );
			}
		}
	}

	/** An image from elsewhere becomes a link. A link to a file beside the note would lead nowhere. */
	private static function linkOrText( AbstractWebResource $node ): void {
		$url = $node->getUrl();
		$label = [ ...$node->children() ] ?: [ new Text( rawurldecode( $url ) ) ];
		if ( preg_match( '~^(?:https?://|mailto:)~i', $url ) && !$node->parent() instanceof Link ) {
			$link = new Link( $url );
			$link->data->set( 'attributes/rel', 'nofollow noreferrer' );
			$link->replaceChildren( $label );
			$label = [ $link ];
		}
		array_map( $node->insertBefore( ... ), $label );
		$node->detach();
	}
}
