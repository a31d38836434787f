<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use S3ResearchMemory\Model\Digest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\Submission;
use S3ResearchMemory\Ui\Typed;

/** Records that someone checked the source of one piece of evidence. */
final class VerificationPart implements Part {

	private const FIRST = [ 'outcome', 'claim_fields', 'verification_basis', 'quote', 'source_sha256' ];

	/**
	 * @param array<string,string> $preset Starting values
	 * @param string|null $keptHash The hash of the kept file that the evidence cites, if it does
	 */
	public function __construct(
		private readonly array $evidence, private readonly array $preset = [], private readonly ?string $keptHash = null
	) {
	}

	public function heading(): string {
		return 'add-verification';
	}

	/** @return array<string,string> The source and the claims, to have in sight while judging them */
	public function subject( Lesson $lesson ): array {
		$source = array_intersect_key( $this->evidence, array_flip( [ 'citation', 'url' ] ) );
		$claims = array_intersect_key( $lesson->fields, array_flip( Schema::claimFields() ) );
		return array_filter( $source + $claims, 'strlen' );
	}

	public function fields( Fields $fields ): array {
		$all = $fields->describeAll(
			Schema::lists()['verifications'],
			array_unique( [ ...self::FIRST, ...Typed::entryFields( 'verifications' ) ] ),
			[ 'claim_fields' => [] ] + $this->preset
		);
		if ( $this->keptHash !== null ) {
			// Sent back with the form, so that a file replaced in the meantime does not pass for checked.
			$all['source_sha256'] = [
				'type' => 'hidden', 'name' => 'wpsource_sha256', 'default' => $this->keptHash,
				'output-as-default' => false,
			];
		}
		return $all;
	}

	public function apply( Submission $submission, array $values ): Lesson {
		$latest = $submission->latest();
		// A verification vouches for the text that its author read, not for a later one.
		if ( $latest->evidence( $this->evidence['evidence_id'] ) !== $this->evidence
			|| Digest::ofContent( $latest ) !== Digest::ofContent( $submission->base )
		) {
			throw $submission->conflict();
		}
		return $latest->withEntry( 'verifications', [
			'evidence_id' => $this->evidence['evidence_id'],
			'source_sha256' => self::hashIn( $values['source_sha256'] ),
			'claim_fields' => array_values( $values['claim_fields'] ),
		] + array_intersect_key( $values, array_flip( Typed::entryFields( 'verifications' ) ) ) );
	}

	/** sha256sum and its relatives print the file's name too. */
	private static function hashIn( string $pasted ): string {
		preg_match_all( '/\b[0-9a-f]{64}\b/', strtolower( $pasted ), $found );
		return count( array_unique( $found[0] ) ) === 1 ? $found[0][0] : $pasted;
	}
}
