<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\HookContainer\HookContainer;
use MediaWiki\Html\Html;
use S3ResearchMemory\Hooks\HookRunner;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Verdicts;
use S3ResearchMemory\Ui\Prose;
use S3ResearchMemory\Ui\ReceiptList;
use S3ResearchMemory\Ui\Ui;

/** Each piece of evidence with its current verdict and, folded away, its verifications. */
final class EvidenceList {

	private readonly Verdicts $verdicts;
	private readonly ReceiptList $receipts;

	public function __construct(
		private readonly Ui $ui,
		private readonly HookContainer $hooks,
		private readonly Lesson $lesson,
		private readonly bool $editable
	) {
		$this->verdicts = new Verdicts( $lesson );
		$this->receipts = new ReceiptList( $ui, $lesson );
	}

	public function html(): string {
		if ( !$this->lesson->citations ) {
			return $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'no-evidence' );
		}
		$items = array_map( $this->item( ... ), $this->lesson->citations );
		return Html::rawElement( 'ol', [ 'class' => 's3rm-cards' ], implode( '', $items ) );
	}

	private function item( array $evidence ): string {
		$extras = '';
		( new HookRunner( $this->hooks ) )
			->onS3RMEvidenceExtras( $this->lesson, $evidence, $this->ui->context, $extras );
		$receipt = $this->verdicts->currentReceipt( $evidence );
		$status = Ui::row( 's3rm-quiet', [
			$this->ui->badge( 'outcome', $this->verdicts->verdict( $evidence ) ),
			Html::element( 'span', [], $this->ui->choice( 'kind', $evidence['kind'] ) ),
			Html::element( 'span', [], $this->ui->choice( 'verification_basis', $evidence['verification_basis'] ) ),
			$receipt && $this->receipts->predatesText( $receipt )
				? $this->ui->element( 'span', [ 'class' => 's3rm-stale' ], 'changed-since' ) : '',
			$extras,
		] );
		$url = $evidence['url'];
		$source = Html::element( 'a', [ 'href' => $url, 'class' => 's3rm-url', 'rel' => 'nofollow noreferrer' ], $url );
		return Html::rawElement(
			'li',
			[ 'class' => 's3rm-card s3rm-evidence', 'data-evidence' => $evidence['evidence_id'] ],
			$status
			. Html::rawElement( 'div', [ 'class' => 's3rm-citation' ], Prose::html( $evidence['citation'] ) )
			. ( $url === '' ? '' : $source )
			. ( $evidence['note'] === '' ? '' : Prose::html( $evidence['note'] ) )
			. $this->ui->additions( 'citations', $evidence )
			. $this->receipts->of( $evidence ) . $this->footer( $evidence )
		);
	}

	private function footer( array $evidence ): string {
		$form = fn ( string $part ) => Ui::formUrl(
			$this->lesson->id(), [ 'part' => $part, 'entry' => $evidence['evidence_id'] ]
		);
		return Ui::row( 's3rm-quiet', [
			Html::element( 'code', [], $evidence['evidence_id'] ),
			Html::element( 'span', [], $evidence['added_by'] ),
			$this->ui->date( $evidence['added_at'] ),
			$this->editable ? $this->ui->link( $form( 'verification' ), 'add-verification' ) : '',
			$this->editable ? $this->ui->link( $form( 'evidence' ), 'correct' ) : '',
		] );
	}
}
