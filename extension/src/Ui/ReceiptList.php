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

	/** @var string[] */
	private readonly array $contentDigests;
	/** @var array<string,array[]> By evidence ID, newest first */
	private array $receipts = [];

	public function __construct(
		private readonly Ui $ui, private readonly Lesson $lesson, private readonly ?Checks $checks = null
	) {
		$this->contentDigests = $lesson->verifications ? Digest::ofProse( $lesson ) : [];
		foreach ( array_reverse( $lesson->verifications ) as $receipt ) {
			$this->receipts[$receipt['evidence_id']][] = $receipt;
		}
	}

	public static function anchor( array $receipt ): string {
		return 's3rm-receipt-' . substr( sha1( $receipt['verification_id'] ), 0, 12 );
	}

	/** A change of confidence alone does not count. */
	public function predatesText( array $receipt ): bool {
		return !in_array( $receipt['content_digest'], $this->contentDigests, true );
	}

	/** Names the fields that no longer read as they did for this receipt. */
	public function changeSince( array $receipt ): string {
		$fields = $this->checks?->changedSince( $receipt );
		return match ( true ) {
			(bool)$fields => $this->hint( 'fields-changed-since', $this->ui->labels( $fields ) ),
			$this->checks && $fields === null && $this->predatesText( $receipt ) => $this->hint( 'changed-since' ),
			default => '',
		};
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
			+ array_diff_key( Schema::additions( 'verifications', $receipt ), [ 'quote' => 0, 'quote_lines' => 0 ] );
		$corrected = $receipt['evidence_digest'] !== Digest::ofEvidence( $evidence );
		$status = Ui::row( 's3rm-quiet', [
			$this->ui->badge( 'outcome', $receipt['outcome'] ),
			Html::element( 'span', [], $this->ui->writer( $receipt, 'verified_by' ) ),
			$this->ui->date( $receipt['verified_at'] ),
			$corrected ? $this->hint( 'evidence-changed-since' ) : '',
			$this->changeSince( $receipt ),
		] );
		return Html::rawElement(
			'div',
			[ 'class' => 's3rm-receipt', 'id' => self::anchor( $receipt ) ],
			$status . $this->quote( $receipt, $this->checks?->fileOf( $evidence ) )
			. $this->ui->definitions( array_filter( $details, Ui::isGiven( ... ) ) )
		);
	}

	/** What was quoted, on whose authority, and the way to the very file that was checked. */
	private function quote( array $receipt, ?string $file ): string {
		[ 'quote' => $quote, 'quote_lines' => $lines ] = $receipt;
		$range = implode( '–', array_unique( explode( '-', $lines ) ) );
		$query = [ 'sha256' => $receipt['source_sha256'], 'lines' => $lines ?: null ];
		$place = $lines ? '#L' . (int)$lines : '';
		$caption = Ui::row( 's3rm-quiet', [
			$quote === '' ? '' : $this->ui->element( 'span', [], $lines ? 'quote-found' : 'quote-word', $range ),
			$file === null ? '' : $this->ui->link( Ui::sourceUrl( $file, $query ) . $place, 'open-checked' ),
		] );
		return ( $quote === '' ? '' : Html::element( 'blockquote', [ 'class' => 's3rm-quote' ], $quote ) ) . $caption;
	}

	private function hint( string $key, string ...$parameters ): string {
		return $this->ui->element( 'span', [ 'class' => 's3rm-stale' ], $key, ...$parameters );
	}
}
