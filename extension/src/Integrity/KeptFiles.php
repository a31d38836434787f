<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Integrity;

use Generator;
use LocalFile;
use LocalRepo;
use MediaWiki\Title\Title;

/** Every version of every upload that the database names. */
final class KeptFiles {

	public function __construct( private readonly LocalRepo $repo ) {
	}

	/** @return Generator<LocalFile> Present and earlier versions, but none that was deleted or hidden */
	public function versions(): Generator {
		$names = $this->repo->getPrimaryDB()->newSelectQueryBuilder()->select( 'img_name' )->from( 'image' )
			->caller( __METHOD__ )->fetchFieldValues();
		foreach ( $names as $name ) {
			$file = $this->repo->newFile( Title::makeTitle( NS_FILE, $name ) );
			foreach ( [ $file, ...$file->getHistory() ] as $version ) {
				yield from $version->isDeleted( LocalFile::DELETED_FILE ) ? [] : [ $version ];
			}
		}
	}

	/** @return Generator<array{page:string,message:string}> */
	public function problems(): Generator {
		foreach ( $this->versions() as $file ) {
			$which = $file->isOld() ? "Its version of {$file->getTimestamp()}" : 'The kept file';
			$source = [ 'src' => $file->getPath() ];
			$backend = $this->repo->getBackend();
			$fault = match ( true ) {
				!$backend->fileExists( $source ) => 'is missing from the uploads',
				$backend->getFileSha1Base36( $source ) !== $file->getSha1() => 'does not match its checksum',
				default => null,
			};
			yield from $fault ? [ [ 'page' => "File:{$file->getName()}", 'message' => "$which $fault." ] ] : [];
		}
	}
}
