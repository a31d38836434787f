<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Storage;

use MediaWiki\Api\ApiBase;
use MediaWiki\MediaWikiServices;
use MediaWiki\Request\WebRequest;
use MediaWiki\Title\Title;
use MediaWiki\User\User;

/**
 * Gives an SQLite wiki's write lock to the POSTs that change it, and to no other.
 *
 * MediaWiki begins a POST's transaction at its first read, which takes SQLite's own write lock.
 * So the settings start each POST without one, and it is switched on here.
 */
final class WritingRequests {

	/** They hash a password or parse a draft, and need no lock for the little that they write. */
	private const UNLOCKED = [ 'login', 'clientlogin', 'stashedit', 'Userlogin' ];

	public static function onApiCheckCanExecute( ApiBase $module, User $user ): void {
		if ( $module->isWriteMode() && self::mayWrite( $user, $module->getModuleName() ) ) {
			self::lock();
		}
	}

	public static function onBeforeInitialize(
		?Title $title, mixed $unused, mixed $output, User $user, WebRequest $request
	): void {
		if ( !$title || $request->getCheck( 'wpPreview' ) || $request->getCheck( 'wpDiff' ) ) {
			return;
		}
		if ( $title->isSpecialPage() ) {
			$page = MediaWikiServices::getInstance()->getSpecialPageFactory()->getPage( $title->getDBkey() );
			$name = $page?->getName();
			// Page Forms does not declare that its form writes.
			$writes = $page?->doesWrites() || $name === 'FormEdit';
		} else {
			$name = $request->getRawVal( 'action' ) ?? 'view';
			$writes = $name !== 'view';
		}
		if ( $writes && self::mayWrite( $user, $name ) ) {
			self::lock();
		}
	}

	/** Also runs before any save, in case it came by a way that is not foreseen above. */
	public static function lock(): void {
		WriteLock::holdForRequest();
		MediaWikiServices::getInstance()->getConnectionProvider()->getPrimaryDatabase()->setFlag( DBO_TRX );
	}

	private static function mayWrite( User $user, string $action ): bool {
		return !in_array( $action, self::UNLOCKED, true ) && ( $user->isRegistered() || $user->isAllowed( 'edit' ) );
	}
}
