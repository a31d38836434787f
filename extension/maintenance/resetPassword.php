<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Auth\TemporaryPasswordAuthenticationRequest;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Password\PasswordFactory;
use MediaWiki\Session\SessionManager;
use S3ResearchMemory\Storage\WriteLock;

/** MediaWiki's own script takes the password as an argument, which the process list shows. */
final class ResetPassword extends Maintenance {

	private const LENGTH = 16;

	public function __construct() {
		parent::__construct();
		$this->addDescription( "Replaces a person's password with a temporary one, and prints that." );
		$this->addOption( 'user', 'The account', true, true );
		$this->addOption( 'except', 'An account that is only reported', false, true, multiOccurrence: true );
		$this->requireExtension( 'S3ResearchMemory' );
	}

	public function execute(): void {
		$services = $this->getServiceContainer();
		$user = $services->getUserFactory()->newFromName( $this->getOption( 'user' ) );
		if ( !$user?->isRegistered() || $user->isSystemUser() ) {
			return;
		}
		$result = [ 'name' => $user->getName() ];
		if ( !in_array( $user->getName(), $this->getOption( 'except', [] ), true ) ) {
			$request = new TemporaryPasswordAuthenticationRequest();
			$request->password = PasswordFactory::generateRandomPasswordString( self::LENGTH );
			$request->username = $user->getName();
			WriteLock::during( static function () use ( $services, $user, $request ): void {
				$services->getAuthManager()->revokeAccessForUser( $user->getName() );
				$services->getAuthManager()->changeAuthenticationData( $request );
				SessionManager::singleton()->invalidateSessionsForUser( $user );
			} );
			$result += [
				'password' => $request->password,
				'days' => intdiv( $this->getConfig()->get( 'NewPasswordExpiry' ), 86400 ),
				'blocked' => (bool)$user->getBlock()?->isSitewide(),
			];
		}
		$this->output( json_encode( $result ) . "\n" );
	}
}

return ResetPassword::class;
