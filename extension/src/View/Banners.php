<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Html\Html;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Trust;
use S3ResearchMemory\Model\Verdicts;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Ui\Ui;

/** A Lesson's warnings in plain words, each with links to its causes. */
final class Banners {

	/** @var array<string,string> */
	private readonly array $titles;
	/** @var array<string,string[]> */
	private readonly array $warningsOfOthers;

	public function __construct(
		private readonly Ui $ui, private readonly Lesson $lesson, private readonly Trust $trust, ?Catalog $catalog
	) {
		$others = $trust->summary()['because'];
		$this->titles = $catalog?->titles( $others ) ?? [];
		$this->warningsOfOthers = $catalog?->warnings( $others ) ?? [];
	}

	public function html(): string {
		$html = '';
		$others = $this->otherLessons();
		foreach ( $this->trust->summary()['warnings'] as $warning ) {
			if ( !isset( $others[$warning] ) ) {
				continue;
			}
			$causes = [ ...array_map( $this->link( ... ), $others[$warning] ), ...$this->ownCauses( $warning ) ];
			$html .= Html::rawElement(
				'div',
				[ 'class' => "s3rm-banner s3rm-flag-$warning", 'role' => 'note' ],
				Html::element( 'strong', [], $this->ui->choice( 'flag', $warning ) ) . ' '
				. Html::element( 'span', [], $this->ui->choice( 'banner', $warning ) )
				. ( $causes ? '<ul><li>' . implode( '</li><li>', $causes ) . '</li></ul>' : '' )
			);
		}
		return $html;
	}

	/** @return array<string,string[]> By banner. On a cycle no Lesson is the newer one, so none is called that. */
	private function otherLessons(): array {
		$others = $this->trust->warnings;
		if ( isset( $others['supersedes_cycle'] ) ) {
			$others['supersedes_cycle'] = array_filter(
				$others['superseded'],
				fn ( string $id ) => in_array( 'supersedes_cycle', $this->warningsOfOthers[$id] ?? [], true )
			);
			$others['superseded'] = array_diff( $others['superseded'], $others['supersedes_cycle'] ) ?: null;
		}
		return $others;
	}

	private function link( string $id ): string {
		return Ui::lessonLink( $id, $this->titles[$id] ?? '' ) . $this->ui->marks( $this->warningsOfOthers[$id] ?? [] );
	}

	private function ownCauses( string $warning ): array {
		$claims = $this->trust->claims;
		$fields = match ( $warning ) {
			'contradicted' => array_keys( $claims, 'disputed', true ),
			'changed_since_check' => array_keys( $claims, 'changed', true ),
			default => [],
		};
		if ( $fields ) {
			return array_map(
				fn ( string $field ) => Html::element( 'a', [ 'href' => "#s3rm-$field" ], $this->ui->label( $field ) ),
				$fields
			);
		}
		$unchecked = $this->ui->labels( array_keys( array_diff( $claims, [ 'checked' ] ) ) );
		$inEvidence = $warning === 'unbacked' || $warning === 'source_changed'
			|| ( $warning === 'contradicted' && ( new Verdicts( $this->lesson ) )->endInContradiction() );
		$message = strtr( "cause-$warning", '_', '-' );
		return $inEvidence ? [ $this->ui->element( 'a', [ 'href' => '#s3rm-evidence' ], $message, $unchecked ) ] : [];
	}
}
