<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Activity;

use DateTimeImmutable;
use MediaWiki\Html\Html;
use S3ResearchMemory\Ui\Ui;

/** New Lessons and changes over a period, as bars that each lead to their own days. */
final class Chart {

	/** Up to this many bars have room for a date each. */
	private const MOST_LABELLED = 10;

	/** @param array<string,string> $filters What the bars' links keep */
	public function __construct( private readonly Ui $ui, private readonly array $filters ) {
	}

	/** @param array{new:string[],changed:string[]} $times */
	public function html( Period $period, array $times ): string {
		$parts = $period->parts();
		$counts = array_map( static fn ( Period $part ) => self::countIn( $part, $times ), $parts );
		$most = max( array_map( 'array_sum', $counts ) );
		if ( !$most || count( $parts ) < 2 ) {
			return '';
		}
		$roomy = count( $parts ) <= self::MOST_LABELLED;
		$bars = array_map( fn ( Period $part, array $count ) => $this->bar( $part, $count, $most ), $parts, $counts );
		$dates = array_map(
			static fn ( DateTimeImmutable $day ) => '<span>' . $day->format( $roomy ? 'n/j' : 'Y-m-d' ) . '</span>',
			$roomy ? array_column( $parts, 'first' ) : [ $period->first, $period->last ]
		);
		return Html::rawElement(
			'figure',
			[ 'class' => [ 's3rm-chart', 's3rm-chart-roomy' => $roomy ], 'aria-label' => $this->ui->text( 'chart' ) ],
			'<div class="s3rm-bars">' . implode( '', $bars ) . '</div>'
			. '<div class="s3rm-axis s3rm-quiet" aria-hidden="true">' . implode( '', $dates ) . '</div>'
		);
	}

	private static function countIn( Period $part, array $times ): array {
		[ $start, $end ] = array_map( 'intval', $part->bounds() );
		$counts = [ 'new' => 0, 'changed' => 0 ];
		foreach ( $times as $kind => $stamps ) {
			foreach ( $stamps as $stamp ) {
				$counts[$kind] += $stamp >= $start && $stamp <= $end ? 1 : 0;
			}
		}
		return $counts;
	}

	private function bar( Period $part, array $counts, int $most ): string {
		if ( !array_sum( $counts ) ) {
			return '<span></span>';
		}
		$html = Html::element( 'small', [], (string)array_sum( $counts ) );
		foreach ( array_filter( array_reverse( $counts ) ) as $kind => $count ) {
			$height = round( 80 * $count / $most );
			$html .= Html::element( 'span', [ 'class' => "s3rm-bar-$kind", 'style' => "height: $height%" ] );
		}
		$days = $part->label( $this->ui->context->getLanguage() );
		$label = $this->ui->text( 'chart-bar', $days, $counts['new'], $counts['changed'] );
		$url = Ui::specialUrl( 'LessonActivity', $part->query() + $this->filters );
		return Html::rawElement( 'a', [ 'href' => $url, 'title' => $label, 'aria-label' => $label ], $html );
	}
}
