<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Api;

use MediaWiki\Context\RequestContext;
use MediaWiki\Permissions\Hook\UserGetRightsHook;
use S3ResearchMemory\Signing\Proof;

/** Lets an adapter read a wiki that visitors may not: what they could read in a public one, and no more. */
final class AdapterRights implements UserGetRightsHook {

	public function __construct( private readonly Proof $proof ) {
	}

	/** @inheritDoc */
	public function onUserGetRights( $user, &$rights ): void {
		$header = RequestContext::getMain()->getRequest()->getHeader( Proof::HEADER );
		if ( !$user->isRegistered() && $this->proof->shows( $header, Proof::PRIVATE_ADAPTER ) ) {
			$rights[] = 'read';
		}
	}
}
