<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Exchange;

use Generator;
use JsonException;
use RuntimeException;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Storage\LongRun;

/** How the maintenance scripts talk to the `s3rm` commands: one JSON object a line, in and out. */
final class JsonLines {

	/** @return Generator<int,string> The lines of standard input that are not blank, by number */
	public static function input(): Generator {
		for ( $number = 1; ( $line = fgets( STDIN ) ) !== false; $number++ ) {
			if ( trim( $line ) !== '' ) {
				yield $number => $line;
			}
		}
	}

	/** @throws Refusal */
	public static function decode( string $line ): array {
		try {
			$values = json_decode( $line, true, 8, JSON_THROW_ON_ERROR );
		} catch ( JsonException ) {
			$values = null;
		}
		return is_array( $values ) ? $values : throw Refusal::of( Refusal::INVALID, 'type', 'line', 'JSON object' );
	}

	public static function print( array $record ): void {
		$flags = JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR;
		// PHP ignores SIGPIPE, and an import must not go on once its command has been ended.
		if ( !fwrite( STDOUT, json_encode( $record, $flags ) . "\n" ) ) {
			throw new RuntimeException( 'Nothing reads the output any more.' );
		}
		LongRun::releaseMemory();
	}
}
