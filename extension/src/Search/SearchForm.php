<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Html\Html;
use MediaWiki\SpecialPage\SpecialPage;
use S3ResearchMemory\Model\Schema;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Ui\Ui;

/** The search box of the Lesson lists, and its filters. */
final class SearchForm {

	public function __construct( private readonly Ui $ui ) {
	}

	/** @param string $below HTML to put inside the form, under the box */
	public function html( string $query, string $below = '' ): string {
		$box = Html::input( 'q', $query, 'search', [
			'aria-label' => $this->ui->text( 'search-label' ),
			'placeholder' => $this->ui->text( 'search-label' ),
			'maxlength' => Finder::LONGEST_QUERY,
		] );
		$language = $this->ui->context->getRequest()->getRawVal( 'uselang' );
		return Html::rawElement(
			'form',
			[ 'action' => wfScript(), 'class' => 's3rm-search', 'role' => 'search' ],
			Html::hidden( 'title', SpecialPage::getTitleFor( 'Lessons' )->getPrefixedDBkey() )
			. ( $language ? Html::hidden( 'uselang', $language ) : '' )
			. Ui::row( 's3rm-search-box', [
				$box,
				$this->ui->element( 'button', [ 'class' => 's3rm-button' ], 'search' ),
				$this->ui->link( Ui::formUrl(), 'new-lesson', 's3rm-button s3rm-primary' ),
			] ) . $below
		);
	}

	/** @param string[] $authors */
	public function filters( array $chosen, array $authors ): string {
		$html = '';
		$choices = [
			'state' => Catalog::STATES,
			'confidence' => Schema::fields()['confidence']['enum'],
			'record_origin' => Schema::fields()['record_origin']['enum'],
			'author' => array_unique( [ ...$authors, ...(array)( $chosen['author'] ?? [] ) ] ),
		];
		foreach ( $choices as $name => $values ) {
			$options = $this->ui->element( 'option', [ 'value' => '' ], 'any' );
			foreach ( $values as $value ) {
				$options .= Html::element(
					'option',
					[ 'value' => $value, 'selected' => $value === ( $chosen[$name] ?? '' ) ],
					match ( true ) {
						$name === 'author' => $value,
						in_array( $value, Schema::root()['x-warnings'], true ) => $this->ui->choice( 'flag', $value ),
						default => $this->ui->choice( $name, $value ),
					}
				);
			}
			$html .= Html::rawElement( 'label', [], Html::element( 'span', [], $this->ui->label( $name ) )
				. Html::rawElement( 'select', [ 'name' => $name ], $options ) );
		}
		return Html::rawElement( 'div', [ 'class' => 's3rm-filters' ], $html );
	}
}
