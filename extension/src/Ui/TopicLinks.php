<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Html\Html;

/** Topics as links to their pages. */
final class TopicLinks {

	public static function url( string $topic = '', array $query = [] ): string {
		// A topic may hold characters that no title can.
		return Ui::specialUrl( 'LessonTopics', ( $topic === '' ? [] : [ 'topic' => $topic ] ) + $query );
	}

	/** @param string[] $topics */
	public static function html( Ui $ui, array $topics ): string {
		$links = array_map(
			static fn ( string $topic ) => Html::element( 'a', [ 'href' => self::url( $topic ) ], $topic ), $topics
		);
		$group = [ 'class' => 's3rm-topics', 'role' => 'group', 'aria-label' => $ui->label( 'topics' ) ];
		return $links ? Html::rawElement( 'div', $group, implode( ' ', $links ) ) : '';
	}
}
