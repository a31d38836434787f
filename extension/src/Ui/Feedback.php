<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Ui;

use MediaWiki\Html\Html;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Model\Problem;
use S3ResearchMemory\Model\Refusal;

/** Tells a person why a form was not saved, in the form's own words. */
final class Feedback {

	private const MOST_PROBLEMS = 30;

	public function __construct( private readonly Ui $ui ) {
	}

	/**
	 * @param Conflict|null $settled Shown again, so that a refusal does not forget how it was settled
	 * @param array<string,int> $rows Where the form shows each entry, by its path, if it shows several
	 */
	public function of( Refusal|Conflict $failure, ?Conflict $settled = null, array $rows = [] ): string {
		if ( $failure instanceof Conflict ) {
			return $this->box( ( new ConflictChoices( $this->ui, $failure ) )->html(), 's3rm-conflict' );
		}
		$items = array_map(
			fn ( Problem $problem ) => $this->problem( $problem, $rows ),
			array_slice( $failure->problems, 0, self::MOST_PROBLEMS )
		);
		$choices = $settled ? ( new ConflictChoices( $this->ui, $settled ) )->html() : '';
		return $this->box( Html::rawElement( 'ul', [], implode( '', $items ) ) )
			. ( $choices ? Html::rawElement( 'div', [ 'class' => 's3rm-banner s3rm-conflict' ], $choices ) : '' );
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

	/** The form's script repeats it beside the field that the attributes name. */
	private function problem( Problem $problem, array $rows ): string {
		preg_match( '/^(?:((\w+)\[\d+\])\.)?(\w*)/', $problem->field, $parts );
		[ , $entry, $list, $field ] = $parts;
		$row = $rows[$entry] ?? null;
		$label = $this->ui->label( $field );
		$place = $row === null ? '' : $this->ui->label( $list ) . ' ' . ( $row + 1 ) . ' › ';
		return Html::rawElement(
			'li',
			[ 'data-field' => $field, 'data-list' => $list ?: null, 'data-row' => $row ],
			htmlspecialchars( $place ) . Html::element( 'span', [], $this->sentence( $problem, $field, $label ) )
		);
	}

	private function sentence( Problem $problem, string $field, string $label ): string {
		$details = array_map( 'strval', $problem->details );
		if ( $problem->name === 'pack' && ( $details[2] ?? '' ) !== '' ) {
			return $this->ui->text( 'form-pack-advice', $label, $details[0], $details[2] );
		}
		$key = strtr( "form-problem-$problem->name-$field", '_', '-' );
		$key = $this->exists( $key ) ? $key : "form-problem-$problem->name";
		return $this->exists( $key )
			? $this->ui->text( $key, $label, ...$details )
			: RefusalMessage::ofProblem( $problem, $label )->setContext( $this->ui->context )->plain();
	}

	private function exists( string $key ): bool {
		return $this->ui->context->msg( strtr( "s3rm-$key", '_', '-' ) )->exists();
	}
}
