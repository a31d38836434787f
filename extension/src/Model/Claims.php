<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Model;

/** The one rule for how far each claim of a Lesson was checked. */
final class Claims {

	private readonly Verdicts $verdicts;
	/** @var array<string,array[]> By evidence ID, oldest first */
	private array $receipts = [];
	/** @var array<string,string> */
	private array $hashes = [];

	/**
	 * @param array<string,string|null> $files For evidence that cites a kept file, its hash; null when it is gone
	 * @param int $revision The revision that has this Lesson, if it is not the latest
	 */
	public function __construct(
		private readonly Lesson $lesson,
		private readonly Readings $readings,
		private readonly array $files = [],
		private readonly int $revision = PHP_INT_MAX
	) {
		$this->verdicts = new Verdicts( $lesson );
		foreach ( $lesson->verifications as $receipt ) {
			$this->receipts[$receipt['evidence_id']][] = $receipt;
		}
	}

	public function trust(): Trust {
		$states = $checks = $verdicts = [];
		foreach ( Schema::claimFields() as $field ) {
			[ $states[$field], $receipt ] = $this->judge( $field );
			if ( $receipt ) {
				$revision = $this->readings->of( $receipt, $this->revision )['revision'];
				$checks[$field] = [ 'verification_id' => $receipt['verification_id'], 'revision' => $revision ];
			}
		}
		$sourceChanged = false;
		foreach ( $this->lesson->citations as $evidence ) {
			$receipt = $this->verdicts->currentReceipt( $evidence );
			$sourceChanged = $sourceChanged || ( $receipt && !$this->fileIsAsChecked( $receipt ) );
			$verdicts[$evidence['evidence_id']] = $receipt && !$this->hasLapsed( $receipt )
				? $receipt['outcome']
				: Verdicts::UNVERIFIED;
		}
		$warnings = array_filter( [
			'contradicted' => $this->verdicts->endInContradiction() || in_array( 'disputed', $states, true ),
			'unbacked' => $this->lesson->fields['confidence'] === 'high' && array_diff( $states, [ 'checked' ] ),
			'changed_since_check' => in_array( 'changed', $states, true ),
			'source_changed' => $sourceChanged,
		] );
		return new Trust( $states, $checks, $verdicts, array_fill_keys( array_keys( $warnings ), [] ), $this->files );
	}

	/** @return array{string,array|null} The field's state, and the receipt behind it */
	private function judge( string $field ): array {
		$disputing = $checking = $backed = [];
		foreach ( $this->lesson->citations as $evidence ) {
			$naming = array_values( array_filter(
				$this->receipts[$evidence['evidence_id']] ?? [],
				static fn ( array $receipt ) => in_array( $field, $receipt['claim_fields'], true )
			) );
			array_push( $disputing, ...$this->disputing( $naming, $field ) );
			array_push( $backed, ...array_filter( $naming, Verdicts::backs( ... ) ) );
			if ( $naming && $this->checks( end( $naming ), $evidence, $field ) ) {
				$checking[] = end( $naming );
			}
		}
		$textWasBacked = array_filter( $backed, fn ( array $receipt ) => $this->isAbout( $receipt, $field ) );
		return match ( true ) {
			$disputing !== [] => [ 'disputed', self::newest( $disputing ) ],
			$checking !== [] => [ 'checked', self::newest( $checking ) ],
			$backed && !$textWasBacked => [ 'changed', self::newest( $backed ) ],
			default => [ 'unchecked', null ],
		};
	}

	/** @param array[] $naming One source's receipts that name the field */
	private function disputing( array $naming, string $field ): array {
		$shallowness = array_flip( Schema::definition( 'basis' )['enum'] );
		$standing = [];
		foreach ( $naming as $receipt ) {
			$own = $shallowness[$receipt['verification_basis']];
			$standing = array_filter(
				$standing, static fn ( array $earlier ) => $shallowness[$earlier['verification_basis']] < $own
			);
			if ( $receipt['outcome'] === 'contradicts' && $this->isAbout( $receipt, $field ) ) {
				$standing[] = $receipt;
			}
		}
		return $standing;
	}

	private function checks( array $receipt, array $evidence, string $field ): bool {
		$current = $this->verdicts->currentReceipt( $evidence );
		return $current && $current['outcome'] === 'supports'
			&& $receipt['evidence_digest'] === $current['evidence_digest']
			&& Verdicts::backs( $receipt ) && $this->isAbout( $receipt, $field ) && $this->fileIsAsChecked( $receipt );
	}

	/** Whether a receipt that supports no longer speaks for anything that is there. */
	private function hasLapsed( array $receipt ): bool {
		$unchanged = array_filter( $receipt['claim_fields'], fn ( string $name ) => $this->isAbout( $receipt, $name ) );
		return $receipt['outcome'] === 'supports' && ( !$unchanged || !$this->fileIsAsChecked( $receipt ) );
	}

	private function isAbout( array $receipt, string $field ): bool {
		$this->hashes[$field] ??= Readings::hashOf( $this->lesson->fields[$field] );
		return ( $this->readings->of( $receipt, $this->revision )['texts'][$field] ?? null ) === $this->hashes[$field];
	}

	private function fileIsAsChecked( array $receipt ): bool {
		$id = $receipt['evidence_id'];
		return !array_key_exists( $id, $this->files ) || $this->files[$id] === $receipt['source_sha256'];
	}

	private static function newest( array $receipts ): array {
		usort( $receipts, static fn ( array $a, array $b ) => $a['verified_at'] <=> $b['verified_at'] );
		return end( $receipts );
	}
}
