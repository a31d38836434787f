<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Context\IContextSource;
use MediaWiki\Output\OutputPage;
use MediaWiki\Request\WebRequest;
use MediaWiki\User\User;
use SkinTemplate;

/** Lets a visitor, who has no preferences, read in English or Korean. A cookie keeps the choice. */
final class LanguageSwitch {

	private const NAMES = [ 'en' => 'English', 'ko' => '한국어' ];
	private const CHOICE = 'setlang';

	public static function onUserGetLanguageObject( User $user, string &$code, IContextSource $context ): void {
		$chosen = self::chosen( $context->getRequest() );
		if ( $chosen && !$context->getRequest()->getCheck( 'uselang' ) && !$user->isRegistered() ) {
			$code = $chosen;
		}
	}

	public static function onBeforePageDisplay( OutputPage $out ): void {
		$request = $out->getRequest();
		if ( $request->getCheck( self::CHOICE ) && self::chosen( $request ) ) {
			$request->response()->setCookie( self::CHOICE, self::chosen( $request ) );
		}
	}

	/** The browser's copy of a page may be in the other language. */
	public static function onOutputPageCheckLastModified( array &$modifiedTimes, OutputPage $out ): void {
		if ( self::chosen( $out->getRequest() ) ) {
			$modifiedTimes['s3rm'] = wfTimestamp( TS_MW, time() + 1 );
		}
	}

	public static function addLink( SkinTemplate $skin, array &$links ): void {
		if ( $skin->getUser()->isRegistered() ) {
			return;
		}
		$other = $skin->getLanguage()->getCode() === 'ko' ? 'en' : 'ko';
		$query = array_diff_key( $skin->getRequest()->getQueryValuesOnly(), [ 'title' => 0, 'uselang' => 0 ] );
		$links['user-interface-preferences']['s3rm-language'] = [
			'href' => $skin->getTitle()->getLocalURL( [ self::CHOICE => $other ] + $query ),
			'text' => self::NAMES[$other],
			'lang' => $other,
		];
	}

	private static function chosen( WebRequest $request ): ?string {
		$code = $request->getRawVal( self::CHOICE ) ?? $request->getCookie( self::CHOICE );
		return is_string( $code ) && isset( self::NAMES[$code] ) ? $code : null;
	}
}
