<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use S3ResearchMemory\Model\Time;
use Wikimedia\Rdbms\IConnectionProvider;

/** The tokens that each stand for a person or a machine. Adapters learn them from the change feed. */
final class NamedTokens {

	public function __construct( private readonly IConnectionProvider $databases, private readonly ChangeLog $log ) {
	}

	/** @return array<array{name:string,sha256:string,read_only:bool,created_at:string}> */
	public function all(): array {
		$rows = $this->databases->getPrimaryDatabase()->newSelectQueryBuilder()->select( '*' )->from( 's3rm_token' )
			->orderBy( 'sk_folded' )->caller( __METHOD__ )->fetchResultSet();
		return array_map( static fn ( object $row ) => [
			'name' => $row->sk_name,
			'sha256' => $row->sk_sha256,
			'read_only' => (bool)$row->sk_read_only,
			'created_at' => $row->sk_created,
		], [ ...$rows ] );
	}

	/** @return bool False when the name is taken, in whatever case */
	public function add( string $name, string $sha256, bool $readOnly ): bool {
		$this->databases->getPrimaryDatabase()->newInsertQueryBuilder()->insertInto( 's3rm_token' )->ignore()->row( [
			'sk_folded' => mb_strtolower( $name ),
			'sk_name' => $name,
			'sk_sha256' => $sha256,
			'sk_read_only' => (int)$readOnly,
			'sk_created' => Time::format( time() ),
		] )->caller( __METHOD__ )->execute();
		return $this->announceChange();
	}

	/** @return bool False when no token has the name */
	public function revoke( string $name ): bool {
		$this->databases->getPrimaryDatabase()->newDeleteQueryBuilder()->deleteFrom( 's3rm_token' )
			->where( [ 'sk_folded' => mb_strtolower( $name ) ] )->caller( __METHOD__ )->execute();
		return $this->announceChange();
	}

	private function announceChange(): bool {
		$changed = $this->databases->getPrimaryDatabase()->affectedRows() > 0;
		if ( $changed ) {
			$this->log->append( '' );
		}
		return $changed;
	}
}
