<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Sources;

use S3ResearchMemory\Model\KeptSources;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Rules\Secrets;
use S3ResearchMemory\Storage\HistoryLog;

/** The kept files, and the text that this request is about to keep. */
final class StagingSources implements KeptSources {

	/** @var array<string,string> By file name */
	private array $staged = [];

	public function __construct( private readonly SourceStore $store ) {
	}

	public function nameIn( string $url ): ?string {
		return $this->store->nameIn( $url );
	}

	public function keeps( string $url ): bool {
		return $this->store->cited( $url ) !== null;
	}

	public function hashOf( string $name ): ?string {
		return isset( $this->staged[$name] )
			? hash( 'sha256', $this->staged[$name] )
			: $this->store->sha256( $this->store->file( $name ) );
	}

	public function textOf( string $name ): ?string {
		$bytes = $this->staged[$name]
			?? ( SourceTypes::isText( $name ) ? $this->store->bytes( $this->store->file( $name ) ) : null );
		return $bytes === null ? null : SourceText::decode( $bytes );
	}

	public function stage( string $name, string $text ): string {
		Refusal::throwIfAny( Secrets::inValues( [ 'source_name' => $name, 'source_text' => $text ] ), Secrets::CODE );
		$file = $this->store->placeByHash( SourceTypes::isText( $name ) ? $name : "$name.txt", $text );
		$this->staged[$file->getName()] = $text;
		return $this->store->url( $file );
	}

	public function keep( string $url, string $comment ): void {
		$name = $this->nameIn( $url );
		$this->store->write( $this->store->file( $name ), $this->staged[$name], HistoryLog::operator(), $comment );
	}
}
