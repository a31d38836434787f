<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Sources;

/** Which files the wiki keeps. The settings file loads this class directly, before there is an autoloader. */
final class SourceTypes {

	public const MOST_BYTES = 20 * 1024 * 1024;

	private const TEXT = [
		'txt', 'log', 'out', 'err', 'csv', 'tsv', 'json', 'jsonl', 'yaml', 'yml', 'toml', 'ini', 'conf',
		'md', 'tex', 'bib', 'diff', 'patch',
	];
	/** The media type of each other extension, and the bytes that such a file starts with. */
	private const BINARY = [
		'pdf' => [ 'application/pdf', '%PDF-' ],
		'png' => [ 'image/png', "\x89PNG" ],
		'jpg' => [ 'image/jpeg', "\xFF\xD8\xFF" ],
		'jpeg' => [ 'image/jpeg', "\xFF\xD8\xFF" ],
		'xlsx' => [ 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', "PK\x03\x04" ],
	];

	/** @return string[] */
	public static function extensions(): array {
		return [ ...self::TEXT, ...array_keys( self::BINARY ) ];
	}

	public static function extension( string $name ): string {
		return strtolower( pathinfo( $name, PATHINFO_EXTENSION ) );
	}

	public static function isText( string $name ): bool {
		return in_array( self::extension( $name ), self::TEXT, true );
	}

	public static function isImage( string $name ): bool {
		return str_starts_with( self::mediaType( $name ), 'image/' );
	}

	/** From the name alone: no content may choose how it is served. */
	public static function mediaType( string $name ): string {
		return self::isText( $name )
			? 'text/plain'
			: self::BINARY[self::extension( $name )][0] ?? 'application/octet-stream';
	}

	public static function signature( string $name ): string {
		return self::BINARY[self::extension( $name )][1] ?? '';
	}
}
