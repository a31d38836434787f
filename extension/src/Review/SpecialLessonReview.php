<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Review;

use MediaWiki\Html\Html;
use MediaWiki\SpecialPage\SpecialPage;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\ReviewQueue;
use S3ResearchMemory\Ui\Portion;
use S3ResearchMemory\Ui\Ui;

/** What needs a person's judgement, each with the action that settles it. */
final class SpecialLessonReview extends SpecialPage {

	private const FEW = 5;
	private const MORE = 20;
	/** Each is a question to the adapter, unless it was asked lately. */
	private const COMPARED_AT_A_TIME = 10;
	private const MOST_BYTES_READ = 256 * 1024;

	private Ui $ui;

	public function __construct(
		private readonly ReviewQueue $queue,
		private readonly Duplicates $duplicates,
		private readonly LessonStore $store,
		private readonly Catalog $catalog
	) {
		parent::__construct( 'LessonReview' );
	}

	/** @inheritDoc */
	public function execute( $subPage ): void {
		$this->setHeaders();
		$this->ui = new Ui( $this->getContext() );
		$counts = array_filter( $this->queue->counts() );
		$contents = [];
		foreach ( $counts as $reason => $count ) {
			$link = [ 'href' => $this->getPageTitle()->getLocalURL( [ 'show' => $reason ] + $this->language() ) ];
			$contents[] = Html::element( 'a', $link, $this->heading( $reason, $count ) );
		}
		$html = Html::rawElement( 'p', [], $this->ui->element( 'span', [], $counts ? 'review-intro' : 'review-none' )
			. ' ' . $this->ui->link( Ui::specialUrl( 'LessonActivity', $this->language() ), 'activity-link' ) )
			. Ui::row( 's3rm-presets', $contents );
		foreach ( Portion::sections( $this->ui, [ ...array_keys( $counts ), 'duplicates' ] ) as $name ) {
			$html .= Html::rawElement(
				'section',
				[ 'id' => "s3rm-review-$name" ],
				Html::element( 'h2', [], $this->heading( $name, $counts[$name] ?? null ) )
				. $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], strtr( "review-help-$name", '_', '-' ) )
				. ( $name === 'duplicates' ? $this->pairs() : $this->lessons( $name, $counts[$name] ) )
			);
		}
		$this->getOutput()->addModuleStyles( Ui::STYLES );
		$this->getOutput()->addHTML( Html::rawElement( 'div', [ 'class' => 's3rm s3rm-digest' ], $html ) );
	}

	/** @inheritDoc */
	protected function getGroupName(): string {
		return 'maintenance';
	}

	private function heading( string $name, ?int $count ): string {
		$label = $this->ui->choice( in_array( $name, [ 'damaged', 'duplicates' ], true ) ? 'state' : 'flag', $name );
		return $count === null ? $label : "$label ({$this->getLanguage()->formatNum( $count )})";
	}

	private function lessons( string $reason, int $count ): string {
		$portion = new Portion( $this->ui, $reason, self::FEW, self::MORE, $this->language() );
		$ids = $this->queue->newest( $reason, $portion->limit, $portion->offset );
		$affordable = $this->store->fitting( $ids, self::MOST_BYTES_READ );
		$read = array_column( $this->store->findAll( $affordable ), null, 'id' );
		$remedies = new Remedies( $this->ui, $this->catalog, $read );
		$titles = $this->catalog->titles( $ids );
		$rows = '';
		foreach ( $ids as $id ) {
			$findings = isset( $read[$id] )
				? $remedies->html( $read[$id], $reason )
				: $remedies->finding( '', [ 'open' => Ui::lessonUrl( $id ) ] );
			$title = '<strong>' . Ui::lessonLink( $id, $titles[$id] ?? '' ) . '</strong>';
			$rows .= Html::rawElement( 'li', [ 'data-lesson' => $id ], $title . $findings );
		}
		return "<ol>$rows</ol>" . $portion->pager( $count );
	}

	private function pairs(): string {
		$size = self::COMPARED_AT_A_TIME;
		$portion = new Portion( $this->ui, 'duplicates', $size, $size, $this->language() );
		$pairs = $this->duplicates->of( $portion->limit, $portion->offset );
		if ( $pairs === null ) {
			return $this->ui->element( 'p', [ 'class' => 's3rm-banner' ], 'review-no-adapter' );
		}
		$titles = $this->catalog->titles( array_merge( ...array_values( $pairs ) ) );
		$remedies = new Remedies( $this->ui, $this->catalog, [] );
		$rows = '';
		foreach ( $pairs as [ $one, $other ] ) {
			$side = static fn ( string $kept, string $dropped ) => $remedies->finding(
				'<strong>' . Ui::lessonLink( $kept, $titles[$kept] ?? '' ) . '</strong>',
				[ 'keep' => Remedies::relateUrl( $kept, 'supersedes', $dropped ) ]
			);
			$rows .= Html::rawElement(
				'li',
				[ 'data-lesson' => $one, 'class' => 's3rm-pair' ],
				$side( $one, $other ) . $side( $other, $one ) . $remedies->finding( '', [
					'compare-two' => Ui::specialUrl( 'ComparePages', [
						'page1' => "Lesson:$other", 'page2' => "Lesson:$one",
					] ),
					'relate' => Remedies::relateUrl( $one, null, $other ),
				] )
			);
		}
		return ( $rows ? "<ol>$rows</ol>" : $this->ui->element( 'p', [], 'review-no-pairs' ) )
			. $portion->pager( $this->catalog->count( [] ), 'review-compared' );
	}

	private function language(): array {
		return $this->getRequest()->getValues( 'uselang' );
	}
}
