<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Html\Html;
use S3ResearchMemory\Ui\Checks;
use S3ResearchMemory\Ui\Prose;
use S3ResearchMemory\Ui\ReceiptList;
use S3ResearchMemory\Ui\Ui;

/** A claim's state, who checked it and when and, once it has changed, the text that they checked. */
final class ClaimMark {

	public function __construct(
		private readonly Ui $ui, private readonly string $lessonId, private readonly Checks $checks
	) {
	}

	public function of( string $field ): string {
		$state = $this->checks->trust->claims[$field];
		$receipt = $this->checks->receiptFor( $field );
		$check = $receipt ? Html::rawElement(
			'a',
			[ 'href' => '#' . ReceiptList::anchor( $receipt ) ],
			$this->ui->element( 'span', [], "claim-by-$state", $this->ui->writer( $receipt, 'verified_by' ) ) . ', '
			. $this->ui->date( $receipt['verified_at'] )
		) : '';
		return Html::rawElement(
			'div',
			[ 'class' => 's3rm-claim' ],
			Ui::row( 's3rm-quiet', [ $this->ui->badge( 'claim', $state ), $check ] )
			. ( $state === 'changed' ? $this->checkedText( $field ) : '' )
		);
	}

	private function checkedText( string $field ): string {
		$text = $this->checks->checkedText( $field );
		$url = Ui::lessonUrl( $this->lessonId, [ 'oldid' => $this->checks->trust->checks[$field]['revision'] ] );
		return Html::rawElement( 'div', [ 'class' => 's3rm-checked-text' ], $text === null
			? $this->ui->element( 'span', [], 'checked-text-gone' )
			: $this->ui->link( $url, 'checked-text' ) . Prose::html( $text ) );
	}
}
