<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Html\Html;
use S3ResearchMemory\Model\Digest;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Schema;

/** A Lesson's verifications, read-only. */
final class ReceiptList {

	private const DETAILS = [ 'source_identity', 'source_locator', 'coverage', 'source_sha256' ];

	private readonly string $contentDigest;
	/** @var array<string,array[]> By evidence ID, newest first */
	private array $receipts = [];

	public function __construct( private readonly Ui $ui, private readonly Lesson $lesson ) {
		$this->contentDigest = Digest::ofContent( $lesson );
		foreach ( array_reverse( $lesson->verifications ) as $receipt ) {
			$this->receipts[$receipt['evidence_id']][] = $receipt;
		}
	}

	public function predatesText( array $receipt ): bool {
		return $receipt['content_digest'] !== $this->contentDigest;
	}

	public function of( array $evidence ): string {
		$receipts = $this->receipts[$evidence['evidence_id']] ?? [];
		$items = array_map( fn ( array $receipt ) => $this->item( $receipt, $evidence ), $receipts );
		return $items ? Html::rawElement(
			'details',
			[ 'class' => 's3rm-receipts' ],
			$this->ui->element( 'summary', [], 'verification-count', count( $items ) ) . implode( '', $items )
		) : '';
	}

	/** For the forms, which show verifications but never send them. */
	public function all(): string {
		$html = '';
		foreach ( $this->lesson->citations as $evidence ) {
			$receipts = $this->of( $evidence );
			$html .= $receipts === '' ? '' : Html::rawElement(
				'div', [ 'class' => 's3rm-card' ], Prose::html( $evidence['citation'] ) . $receipts
			);
		}
		return $html === '' ? '' : $this->ui->element( 'h2', [], 'field-verifications' )
			. $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'verifications-kept' ) . $html;
	}

	private function item( array $receipt, array $evidence ): string {
		$details = [
			'claim_fields' => $this->ui->labels( $receipt['claim_fields'] ),
			'verification_basis' => $this->ui->choice( 'verification_basis', $receipt['verification_basis'] ),
		] + array_intersect_key( $receipt, array_flip( self::DETAILS ) )
			+ Schema::additions( 'verifications', $receipt );
		$stale = match ( true ) {
			$receipt['evidence_digest'] !== Digest::ofEvidence( $evidence ) => 'evidence-changed-since',
			$this->predatesText( $receipt ) => 'changed-since',
			default => null,
		};
		return Html::rawElement( 'div', [ 'class' => 's3rm-receipt' ], Ui::row( 's3rm-quiet', [
			$this->ui->badge( 'outcome', $receipt['outcome'] ),
			Html::element( 'span', [], $receipt['verified_by'] ),
			$this->ui->date( $receipt['verified_at'] ),
			$stale ? $this->ui->element( 'span', [ 'class' => 's3rm-stale' ], $stale ) : '',
		] ) . $this->ui->definitions( array_filter( $details, Ui::isGiven( ... ) ) ) );
	}
}
