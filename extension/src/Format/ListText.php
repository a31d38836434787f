<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Format;

/** A list of strings as one value: commas part a choice of names, and line ends part free text. */
final class ListText {

	/** @param string[] $items */
	public static function join( array $items, array $rule ): string {
		return implode( isset( $rule['items']['enum'] ) ? ', ' : "\n", $items );
	}

	/** @return string[] */
	public static function split( string $text, array $rule ): array {
		$items = preg_split( isset( $rule['items']['enum'] ) ? '/[\s,]/' : '/\n/', $text );
		return array_values( array_filter( array_map( 'trim', $items ), 'strlen' ) );
	}
}
