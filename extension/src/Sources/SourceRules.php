<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Sources;

use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Rules\Secrets;

/** What every kept file must meet, whether it was uploaded or added on the server. */
final class SourceRules {

	/** @throws Refusal */
	public static function check( string $name, string $bytes ): void {
		if ( Secrets::foundIn( $name ) ) {
			throw Refusal::of( Secrets::CODE, 'secret', 'name' );
		}
		if ( !in_array( SourceTypes::extension( $name ), SourceTypes::extensions(), true ) ) {
			throw Refusal::of( Refusal::INVALID, 'source-type', $name, implode( ', ', SourceTypes::extensions() ) );
		}
		if ( $bytes === '' || strlen( $bytes ) > SourceTypes::MOST_BYTES ) {
			throw Refusal::of( 'limit_exceeded', 'source-size', $name, SourceTypes::MOST_BYTES >> 20 );
		}
		$text = SourceTypes::isText( $name ) ? SourceText::decode( $bytes ) : '';
		// Only the start counts, as a log may have a run of zeros where its machine crashed.
		if ( !str_starts_with( $bytes, SourceTypes::signature( $name ) )
			|| str_contains( substr( $text, 0, 256 ), "\0" )
		) {
			throw Refusal::of( Refusal::INVALID, 'source-content', $name );
		}
		if ( Secrets::foundIn( $text ) ) {
			throw Refusal::of( Secrets::CODE, 'secret', $name );
		}
	}

	/** @throws Refusal */
	public static function checkDescription( string $text, string $summary ): void {
		Refusal::throwIfAny( Secrets::inValues( [ 'description' => $text, 'summary' => $summary ] ), Secrets::CODE );
	}
}
