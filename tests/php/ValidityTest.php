<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use PHPUnit\Framework\TestCase;
use S3ResearchMemory\Rules\Secrets;
use S3ResearchMemory\Rules\Validity;

final class ValidityTest extends TestCase {

	public static function provideLessons(): array {
		$link = [ 'relation' => 'supports', 'to_lesson' => 'abc' ];
		$url = static fn ( string $url ) => [ 'citations' => [ Samples::evidence( [ 'url' => $url ] ) ] ];
		return [
			'at the limits' => [ [ 'title' => str_repeat( '한', 200 ), 'context' => '', 'question' => '0' ], [] ],
			'every fault at once' => [
				[
					'title' => "a\nb", 'reusable_lesson' => ' ', 'confidence' => 'sure',
					'attempt' => str_repeat( 'x', 8001 ),
				],
				[ 'title one-line', 'reusable_lesson missing', 'confidence choice', 'attempt too-long' ],
			],
			'another page' => [ [ 'id' => 'abc' ], [ 'id other-page' ] ],
			'a Korean address' => [ $url( 'HTTPS://예.example:8443/a@b?q=한#x' ), [] ],
			'a script address' => [ $url( 'javascript:alert(1)' ), [ 'citations[0].url url' ] ],
			'a password' => [ $url( 'https://me:pw@host.example/' ), [ 'citations[0].url url' ] ],
			'no host' => [ $url( 'https:///path' ), [ 'citations[0].url url' ] ],
			'one ID twice' => [
				[
					'citations' => [ Samples::evidence(), Samples::evidence() ] ], [ 'citations[1].evidence_id repeated'
				],
			],
			'one relation twice' => [ [ 'relations' => [ $link, $link ] ], [ 'relations[1].to_lesson repeated' ] ],
			'a relation to itself' => [
				[ 'relations' => [ [ 'to_lesson' => Samples::ID ] + $link ] ],
				[ 'relations[0].to_lesson self-relation' ],
			],
			'a receipt for nothing' => [
				[ 'verifications' => [ Samples::receipt( [ 'evidence_id' => 'e9', 'claim_fields' => [] ] ) ] ],
				[ 'verifications[0].evidence_id orphan-receipt', 'verifications[0].claim_fields no-claims' ],
			],
			'an unrecorded receipt' => [
				[ 'verifications' => [ Samples::receipt( [ 'verification_basis' => 'not_recorded' ] ) ] ],
				[ 'verifications[0].verification_basis choice' ],
			],
		];
	}

	/** @dataProvider provideLessons */
	public function testEachFaultIsNamed( array $changes, array $expected ): void {
		$problems = Validity::problems( Samples::lesson( $changes ), Samples::ID );
		$this->assertSame( $expected, Samples::faults( $problems ) );
	}

	public function testCredentialsAreFound(): void {
		// Joined here, so that the repository holds nothing that looks like a credential.
		$tail = str_repeat( 'aB3', 14 );
		foreach ( [
			'-----BEGIN OPENSSH ' . 'PRIVATE KEY-----', '-----BEGIN ' . 'PRIVATE KEY-----',
			'-----BEGIN PGP ' . 'PRIVATE KEY BLOCK-----', "ghp_$tail", "github_pat_$tail", "glpat-$tail",
			'AKIA' . str_repeat( 'Q7', 8 ), "AIza$tail", "xoxb-1234567890-$tail", "sk-ant-api03-$tail", "sk-$tail",
			'hf_' . str_repeat( 'aB', 17 ), "eyJ$tail.eyJ$tail.$tail",
		] as $secret ) {
			$lesson = Samples::lesson( [ 'citations' => [ Samples::evidence( [ 'note' => "키=$secret 끝" ] ) ] ] );
			$this->assertSame(
				[ 'citations[0].note secret' ], Samples::faults( Secrets::problems( $lesson ) ), $secret
			);
		}
	}

	public function testOrdinaryLogsPass(): void {
		foreach ( [
			hash( 'sha256', 'x' ), '123e4567-e89b-12d3-a456-426614174000', 'task-' . md5( 'x' ), 'sk-learn',
			'-----BEGIN PUBLIC KEY-----', '-----BEGIN CERTIFICATE-----', 'hf_hub_download(token=$HF_TOKEN)',
			'Authorization: Bearer <token>', 'ghp_...', base64_encode( str_repeat( 'log line', 50 ) ),
		] as $text ) {
			$this->assertFalse( Secrets::foundIn( $text ), $text );
		}
	}
}
