<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Redaction;

use LocalRepo;
use S3ResearchMemory\Integrity\KeptFiles;
use S3ResearchMemory\Sources\SourceText;

/** Uploads that hold a leak. A file's bytes are what its receipts vouch for, so it is erased whole or not at all. */
final class LeakedFiles {

	public function __construct( private readonly LocalRepo $repo, private readonly Leak $leak ) {
	}

	/** @return string[] The names of files that an administrator has yet to delete */
	public function undeleted(): array {
		$names = [];
		foreach ( ( new KeptFiles( $this->repo ) )->versions() as $file ) {
			array_push( $names, ...( $this->holdsLeak( $file->getPath() ) ? [ $file->getName() ] : [] ) );
		}
		return array_unique( $names );
	}

	/** @return array<int,object> The rows of deleted versions whose name or bytes hold it */
	public function deleted(): array {
		$rows = $this->repo->getPrimaryDB()->newSelectQueryBuilder()->select( [ 'fa_id', 'fa_name', 'fa_storage_key' ] )
			->from( 'filearchive' )->caller( __METHOD__ )->fetchResultSet();
		return array_filter( [ ...$rows ], fn ( object $row ) =>
			$this->leak->newName( $row->fa_name ) !== $row->fa_name || $this->holdsLeak( $this->pathOf( $row ) )
		);
	}

	public function erase( object $row ): void {
		$this->repo->getPrimaryDB()->newDeleteQueryBuilder()->deleteFrom( 'filearchive' )
			->where( [ 'fa_id' => $row->fa_id ] )->caller( __METHOD__ )->execute();
		// This spares bytes that another file shares.
		$this->repo->cleanupDeletedBatch( [ $row->fa_storage_key ] );
	}

	private function pathOf( object $row ): string {
		$key = $row->fa_storage_key;
		return $this->repo->getZonePath( 'deleted' ) . '/' . $this->repo->getDeletedHashPath( $key ) . $key;
	}

	private function holdsLeak( string $path ): bool {
		$backend = $this->repo->getBackend();
		$bytes = $backend->fileExists( [ 'src' => $path ] ) ? $backend->getFileContents( [ 'src' => $path ] ) : '';
		return $this->leak->isIn( $bytes ) || $this->leak->isIn( SourceText::decode( $bytes ) );
	}
}
