<?php

/** A private lab: only accounts read, and everyone else is led to the login page. */

declare( strict_types = 1 );

use MediaWiki\Context\RequestContext;
use MediaWiki\MediaWikiServices;
use MediaWiki\Output\OutputPage;
use MediaWiki\Request\WebRequest;
use MediaWiki\Title\Title;
use MediaWiki\User\User;
use S3ResearchMemory\Signing\Proof;

// Whatever does not clearly say public is private.
if ( strtolower( trim( (string)getenv( 'S3RM_PRIVATE' ) ) ?: 'false' ) === 'false' ) {
	return;
}

$wgGroupPermissions['*']['read'] = false;
$wgDefaultRobotPolicy = 'noindex,nofollow';
// A link that someone follows out of the wiki must not tell which Lesson had it.
$wgReferrerPolicy = 'same-origin';

// Blocking ends a person's sessions, but neither the agent's nor one that was just being made.
$wgHooks['UserGetRightsRemove'][] = static function ( User $user, array &$rights ): void {
	$services = MediaWikiServices::getInstance();
	$proof = RequestContext::getMain()->getRequest()->getHeader( Proof::HEADER );
	if ( $user->isRegistered() && $services->getDatabaseBlockStore()->newFromTarget( $user )?->isSitewide()
		// A blocked agent's adapter must still start, and learn why its writes fail.
		&& !$services->get( 'S3RM.Proof' )->shows( $proof, Proof::PRIVATE_ADAPTER )
	) {
		$rights = array_values( array_diff( $rights, [ 'read' ] ) );
	}
};

// A form that is sent after its session ended gets MediaWiki's refusal, which leaves the way Back to it.
$wgHooks['BeforeInitialize'][] = static function (
	?Title $page, mixed $unused, OutputPage $out, User $user, WebRequest $request
): void {
	if ( $page && !$user->isRegistered() && !$request->wasPosted() && !$user->definitelyCan( 'read', $page ) ) {
		// The way back is what was typed: a page found by its number would give its title away.
		$out->getContext()->setTitle( Title::newFromText( $request->getText( 'title' ) ) ?? Title::newMainPage() );
		throw new UserNotLoggedIn( 's3rm-private-login' );
	}
};
$wgHooks['LoginFormValidErrorMessages'][] = static function ( array &$keys ): void {
	$keys[] = 's3rm-private-login';
};

$wgHooks['MessageCacheFetchOverrides'][] = static function ( array &$keys ): void {
	foreach ( [ 'public-notice', 'source-public', 'attach-hint', 'problem-secret' ] as $name ) {
		$keys["s3rm-$name"] = "s3rm-$name-private";
	}
	$keys['loginreqpagetext'] = 's3rm-private-session-ended';
	// The usual one links to the list of administrators, which needs a login.
	$keys['loginprompt'] = 's3rm-forgotten-password-private';
};
