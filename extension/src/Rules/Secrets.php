<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Rules;

use Generator;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Path;
use S3ResearchMemory\Model\Problem;

/** Finds credentials by their issuers' published shapes. Entropy is no guide: hashes must pass. */
final class Secrets {

	public const CODE = 'secret_detected';

	private const KEY_BLOCK = '-----BEGIN[ A-Z0-9]{0,30} PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d: ';
	private const TOKENS = [
		'GitHub' => 'gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}',
		'GitLab' => 'glpat-[\w-]{20}',
		'AWS' => '(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])',
		'Google' => 'AIza[\w-]{35}|GOCSPX-[\w-]{28}',
		'Slack' => 'xox[abprs]-\d{6,20}-[A-Za-z0-9-]{10}|hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{20}',
		'OpenAI, Anthropic' => 'sk-(?:proj|svcacct|admin|ant)-[\w-]{20}|sk-[A-Za-z0-9]{32}',
		'Stripe' => '[sr]k_live_[A-Za-z0-9]{20}',
		'Hugging Face' => 'hf_[A-Za-z0-9]{34}(?!\w)',
		'npm, PyPI' => 'npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40}',
		'JSON Web Token' => 'eyJ[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.[\w-]{20}',
	];

	public static function foundIn( string $text ): bool {
		$tokens = implode( '|', self::TOKENS );
		return (bool)preg_match( '~' . self::KEY_BLOCK . "|(?<![A-Za-z0-9])(?:$tokens)~", $text );
	}

	/** @return Generator<Problem> */
	public static function problems( Lesson $lesson ): Generator {
		yield from self::inValues( $lesson->fields );
		foreach ( $lesson->lists() as $list => $entries ) {
			foreach ( $entries as $index => $entry ) {
				yield from self::inValues( $entry, Path::item( $list, $index ) );
			}
		}
	}

	/** @return Generator<Problem> */
	public static function inValues( array $values, string $path = '' ): Generator {
		foreach ( $values as $name => $value ) {
			if ( is_string( $value ) && self::foundIn( $value ) ) {
				yield new Problem( 'secret', Path::member( $path, $name ) );
			}
		}
	}
}
