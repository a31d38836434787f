<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Html\Html;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\Schema;

/** Tells a person why a form was not saved, in the form's own words. */
final class Feedback {

	private const MOST_PROBLEMS = 30;

	public function __construct( private readonly Ui $ui ) {
	}

	public function of( Refusal|Conflict $failure ): string {
		if ( $failure instanceof Conflict ) {
			return $this->box( $this->conflict( $failure ), 's3rm-conflict' );
		}
		$items = array_map( $this->problem( ... ), array_slice( $failure->problems, 0, self::MOST_PROBLEMS ) );
		return $this->box( Html::rawElement( 'ul', [], implode( '', $items ) ) );
	}

	public function box( string $html, string $class = '' ): string {
		return Html::rawElement(
			'div',
			[ 'class' => "s3rm-banner s3rm-refusal $class", 'role' => 'alert', 'tabindex' => -1 ],
			$this->ui->element( 'strong', [], 'not-saved' ) . $html
		);
	}

	public function publicNotice(): string {
		return $this->ui->element( 'p', [ 'class' => 's3rm-notice' ], 'public-notice' );
	}

	private function problem( Problem $problem ): string {
		$steps = explode( '.', $problem->field );
		$label = implode( ' › ', array_map( $this->stepLabel( ... ), $steps ) );
		$key = strtr( "form-problem-$problem->name-" . end( $steps ), '_', '-' );
		$key = $this->exists( $key ) ? $key : "form-problem-$problem->name";
		$text = $this->exists( $key )
			? $this->ui->text( $key, $label, ...array_map( 'strval', $problem->details ) )
			: RefusalMessage::ofProblem( $problem, $label )->setContext( $this->ui->context )->plain();
		return Html::element( 'li', [ 'data-field' => $problem->field ], $text );
	}

	/** "citations[2]" becomes "Evidence 3". */
	private function stepLabel( string $step ): string {
		[ $name, $index ] = array_pad( explode( '[', $step ), 2, null );
		return $this->ui->label( $name ) . ( $index === null ? '' : ' ' . ( (int)$index + 1 ) );
	}

	private function conflict( Conflict $conflict ): string {
		$latest = $conflict->latest;
		$changes = [];
		foreach ( $conflict->theirs as $name => $value ) {
			$isEntries = isset( Schema::lists()[$name] );
			$changes[$name] = $isEntries ? $this->ui->text( 'list-changed', count( $value ) ) : $value;
		}
		$base = $this->ui->context->getRequest()->getInt( Submission::BASE_FIELD );
		$diff = Ui::lessonUrl( $latest->id, [ 'diff' => $latest->revisionId, 'oldid' => $base ] );
		$reopen = $this->ui->context->getRequest()->getRequestURL();
		$agreement = Html::check( Submission::AGREED_FIELD, false, [ 'value' => $latest->revisionId ] );
		return $this->ui->element( 'p', [], 'conflict' ) . $this->ui->definitions( $changes )
			. ( $conflict->separable
				? Html::rawElement( 'label', [], $agreement . ' ' . $this->ui->element( 'b', [], 'conflict-merge' ) )
				: $this->ui->element( 'p', [], 'conflict-overlap' ) )
			. Ui::row( '', [
				$this->ui->element( 'a', [ 'href' => $diff, 'target' => '_blank' ], 'conflict-diff' ),
				$this->ui->element( 'a', [ 'href' => $reopen, 'target' => '_blank' ], 'conflict-reopen' ),
			] );
	}

	private function exists( string $key ): bool {
		return $this->ui->context->msg( strtr( "s3rm-$key", '_', '-' ) )->exists();
	}
}
