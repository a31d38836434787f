<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Maintenance;

use MediaWiki\Auth\AuthManager;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\User\BotPassword;
use MediaWiki\User\User;
use MWRestrictions;
use S3ResearchMemory\Exchange\JsonLines;
use S3ResearchMemory\Storage\WriteLock;
use SensitiveParameter;

/** Secrets arrive as JSON on standard input, which keeps them out of the process list. */
final class ProvisionAccounts extends Maintenance {

	private const ADMIN_GROUPS = [ 'bureaucrat', 'interface-admin', 'sysop' ];
	private const GRANTS = [ 'basic', 'createeditmovepage' ];

	public function __construct() {
		parent::__construct();
		$this->addDescription( "Brings the administrator's and the agent's accounts to the wanted state." );
		$this->requireExtension( 'S3ResearchMemory' );
	}

	public function execute(): void {
		$wanted = json_decode( $this->getStdin( self::STDIN_ALL ), true, flags: JSON_THROW_ON_ERROR );
		WriteLock::during( function () use ( $wanted ): void {
			$admin = $this->account( $wanted['admin'], $wanted['admin_password'] );
			$this->setGroups( $admin, self::ADMIN_GROUPS );
			$this->unblock( $admin );
			$agent = $this->account( $wanted['agent'], $wanted['agent_password'] );
			$this->setGroups( $agent, [ 'agent' ] );
			$this->setBotPassword( $agent, $wanted['app_id'], $wanted['bot_password'] );
		} );
	}

	private function account( string $name, #[SensitiveParameter] string $password ): User {
		$services = $this->getServiceContainer();
		$user = $services->getUserFactory()->newFromName( $name, 'creatable' )
			?? $this->fatalError( "\"$name\" cannot be a user name." );
		if ( !$user->isRegistered() ) {
			$status = $services->getAuthManager()->autoCreateUser( $user, AuthManager::AUTOCREATE_SOURCE_MAINT, false );
			$status->isOK() || $this->fatalError( $status );
			$this->report( "Created the account $name." );
		}
		$stored = $this->getPrimaryDB()->newSelectQueryBuilder()
			->select( 'user_password' )->from( 'user' )->where( [ 'user_id' => $user->getId() ] )
			->caller( __METHOD__ )->fetchField();
		if ( !$this->matches( $stored, $password ) ) {
			$status = $user->changeAuthenticationData( [ 'password' => $password, 'retype' => $password ] );
			$status->isGood() || $this->fatalError( $status );
			$this->report( "Set the password of $name." );
		}
		return $user;
	}

	private function setGroups( User $user, array $wanted ): void {
		$groups = $this->getServiceContainer()->getUserGroupManager();
		$present = $groups->getUserGroups( $user );
		foreach ( array_diff( $present, $wanted ) as $group ) {
			$groups->removeUserFromGroup( $user, $group );
			$this->report( "Removed {$user->getName()} from $group." );
		}
		foreach ( array_diff( $wanted, $present ) as $group ) {
			$groups->addUserToGroup( $user, $group );
			$this->report( "Added {$user->getName()} to $group." );
		}
	}

	/** A blocked administrator cannot log in to lift the block. */
	private function unblock( User $admin ): void {
		$services = $this->getServiceContainer();
		if ( $services->getDatabaseBlockStore()->newFromTarget( $admin, null, true ) ) {
			$services->getUnblockUserFactory()->newUnblockUser( $admin, $admin, 's3rm bootstrap' )->unblockUnsafe();
			$this->report( "Unblocked {$admin->getName()}." );
		}
	}

	/** Leaves one BotPassword, and leaves a correct one alone so that its sessions go on. */
	private function setBotPassword( User $user, string $appId, #[SensitiveParameter] string $password ): void {
		$rows = iterator_to_array( $this->getPrimaryDB()->newSelectQueryBuilder()
			->select( '*' )->from( 'bot_passwords' )->where( [ 'bp_user' => $user->getId() ] )
			->caller( __METHOD__ )->fetchResultSet() );
		if ( count( $rows ) === 1
			&& $rows[0]->bp_app_id === $appId
			&& json_decode( $rows[0]->bp_grants ) === self::GRANTS
			&& $rows[0]->bp_restrictions === MWRestrictions::newDefault()->toJson()
			&& $this->matches( $rows[0]->bp_password, $password )
		) {
			return;
		}
		BotPassword::removeAllPasswordsForUser( $user->getName() );
		$status = BotPassword::newUnsaved( [ 'user' => $user, 'appId' => $appId, 'grants' => self::GRANTS ] )
			->save( 'insert', $this->getServiceContainer()->getPasswordFactory()->newFromPlaintext( $password ) );
		$status->isGood() || $this->fatalError( $status );
		$this->report( "Set the BotPassword of {$user->getName()}." );
	}

	private function matches( string $hash, #[SensitiveParameter] string $password ): bool {
		return $this->getServiceContainer()->getPasswordFactory()->newFromCiphertext( $hash )->verify( $password );
	}

	private function report( string $change ): void {
		JsonLines::print( [ 'change' => $change ] );
	}
}

return ProvisionAccounts::class;
