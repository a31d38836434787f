<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Review;

use MediaWiki\Html\Html;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Model\Verdicts;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Ui\Checks;
use S3ResearchMemory\Ui\Ui;

/** For one Lesson, says exactly what is wrong, and links to the forms that settle it. */
final class Remedies {

	private const MOST_FINDINGS = 4;
	private const QUOTE_WIDTH = 200;

	/** @var array<string,string> */
	private array $titles;
	/** @var array<string,string[]> */
	private array $warnings;

	/** @param StoredLesson[] $lessons Those that it will be asked about */
	public function __construct( private readonly Ui $ui, Catalog $catalog, array $lessons ) {
		$others = [];
		foreach ( array_filter( $lessons, static fn ( StoredLesson $stored ) => $stored->lesson ) as $stored ) {
			$others = [
				...$others,
				...$stored->trust()->warnings['contradicted'] ?? [],
				...self::targets( $stored, 'depends_on' ),
				...self::targets( $stored, 'supersedes' ),
			];
		}
		[ $this->titles, $this->warnings ] = [ $catalog->titles( $others ), $catalog->warnings( $others ) ];
	}

	public function html( StoredLesson $stored, string $reason ): string {
		$findings = match ( $stored->lesson ? $reason : 'damaged' ) {
			'contradicted' => [ ...$this->disputes( $stored ), ...$this->contradictions( $stored ) ],
			'changed_since_check' => $this->changedClaims( $stored ),
			'source_changed' => $this->changedSources( $stored ),
			'rests_on_doubt' => $this->relations( $stored, 'depends_on', 'superseded', 'contradicted', $reason ),
			'supersedes_cycle' => $this->relations( $stored, 'supersedes', $reason ),
			'damaged' => [ $this->finding( '', [
				'repair' => Ui::lessonUrl( $stored->id, [ 'action' => 'edit' ] ),
				'history' => Ui::lessonUrl( $stored->id, [ 'action' => 'history' ] ),
			] ) ],
		};
		$left = count( $findings ) - self::MOST_FINDINGS;
		return implode( '', array_slice( $findings, 0, self::MOST_FINDINGS ) )
			. ( $left > 0 ? $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'and-more', $left ) : '' );
	}

	/** @param array<string,string|null> $actions Addresses by message */
	public function finding( string $html, array $actions ): string {
		$links = [];
		foreach ( array_filter( $actions ) as $key => $url ) {
			$links[] = $this->ui->link( $url, "remedy-$key", 's3rm-button' );
		}
		return Html::rawElement( 'div', [ 'class' => 's3rm-finding' ], $html . Ui::row( 's3rm-remedies', $links ) );
	}

	public static function relateUrl( string $from, ?string $relation, string $to ): string {
		return Ui::formUrl( $from, [ 'part' => 'relation', 'relation' => $relation, 'to_lesson' => $to ] );
	}

	private function disputes( StoredLesson $stored ): array {
		$claims = self::claims( $stored, 'disputed' );
		$correct = $claims ? Ui::formUrl( $stored->id ) : null;
		$verdicts = new Verdicts( $stored->lesson );
		// A contradiction outlasts the text that it was about, until that source is checked again.
		foreach ( !$claims && $verdicts->endInContradiction() ? $stored->lesson->citations : [] as $evidence ) {
			$receipt = $verdicts->currentReceipt( $evidence );
			if ( $receipt && $receipt['outcome'] === 'contradicts' ) {
				$claims[] = [ $receipt, $receipt['claim_fields'] ];
			}
		}
		return array_map( fn ( array $claim ) => $this->finding( $this->check( 'disputed', $stored, ...$claim ), [
			'correct' => $correct,
			'recheck' => self::entryUrl( $stored->id, 'verification', $claim[0]['evidence_id'] ),
		] ), $claims );
	}

	private function contradictions( StoredLesson $stored ): array {
		return array_map( fn ( string $other ) => $this->finding( $this->other( 'incoming', 'contradicts', $other ), [
			'yield' => self::relateUrl( $other, 'supersedes', $stored->id ),
			'unlink' => self::entryUrl( $other, 'relation', "contradicts $stored->id" ),
		] ), $stored->trust()->warnings['contradicted'] ?? [] );
	}

	private function changedClaims( StoredLesson $stored ): array {
		$findings = [];
		foreach ( self::claims( $stored, 'changed' ) as [ $receipt, $fields ] ) {
			$checked = $stored->trust()->checks[$fields[0]]['revision'];
			$findings[] = $this->finding( $this->check( 'changed', $stored, $receipt, $fields ), [
				'check-new' => self::entryUrl( $stored->id, 'verification', $receipt['evidence_id'] ),
				'compare' => $checked ? Ui::lessonUrl( $stored->id, [ 'diff' => 'cur', 'oldid' => $checked ] ) : null,
			] );
		}
		return $findings;
	}

	private function changedSources( StoredLesson $stored ): array {
		$findings = [];
		$verdicts = new Verdicts( $stored->lesson );
		foreach ( $stored->trust()->files as $id => $hash ) {
			$evidence = $stored->lesson->evidence( "$id" );
			$receipt = $verdicts->currentReceipt( $evidence );
			if ( $receipt && $receipt['source_sha256'] !== $hash ) {
				$message = $hash === null ? 'finding-file-gone' : 'finding-file-replaced';
				$text = $this->ui->element( 'p', [], $message, self::short( $evidence['citation'] ) );
				$findings[] = $this->finding( $text, [
					'recheck' => $hash === null ? null : self::entryUrl( $stored->id, 'verification', "$id" ),
					'evidence' => self::entryUrl( $stored->id, 'evidence', "$id" ),
				] );
			}
		}
		return $findings;
	}

	/** Its relations of one kind to Lessons that have one of the warnings. */
	private function relations( StoredLesson $stored, string $relation, string ...$warnings ): array {
		$findings = [];
		foreach ( self::targets( $stored, $relation ) as $other ) {
			if ( array_intersect( $warnings, $this->warnings[$other] ?? [] ) ) {
				$findings[] = $this->finding( $this->other( 'relation', $relation, $other ), [
					'unlink' => self::entryUrl( $stored->id, 'relation', "$relation $other" ),
				] );
			}
		}
		return $findings;
	}

	/** @return array[] Each receipt that puts claims in that state, and those claims' fields */
	private static function claims( StoredLesson $stored, string $state ): array {
		$checks = new Checks( $stored->lesson, $stored->trust() );
		$claims = [];
		foreach ( array_keys( $stored->trust()->claims, $state, true ) as $field ) {
			$receipt = $checks->receiptFor( $field );
			$claims[$receipt['verification_id']][0] = $receipt;
			$claims[$receipt['verification_id']][1][] = $field;
		}
		return array_values( $claims );
	}

	private function check( string $state, StoredLesson $stored, array $receipt, array $fields ): string {
		$source = self::short( $stored->lesson->evidence( $receipt['evidence_id'] )['citation'] );
		$quote = $state === 'disputed' ? self::short( $receipt['quote'] ) : '';
		$checker = $this->ui->writer( $receipt, 'verified_by' );
		return $this->ui->element( 'p', [], "finding-$state", $this->ui->labels( $fields ), $checker, $source )
			. ( $quote === '' ? '' : Html::element( 'blockquote', [ 'class' => 's3rm-quote' ], $quote ) );
	}

	private function other( string $direction, string $relation, string $id ): string {
		return '<p>' . htmlspecialchars( $this->ui->choice( $direction, $relation ) ) . ': '
			. Ui::lessonLink( $id, $this->titles[$id] ?? '' ) . $this->ui->marks( $this->warnings[$id] ?? [] ) . '</p>';
	}

	private static function targets( StoredLesson $stored, string $relation ): array {
		$matches = static fn ( array $entry ) => $entry['relation'] === $relation;
		return array_column( array_filter( $stored->lesson->relations, $matches ), 'to_lesson' );
	}

	private static function entryUrl( string $id, string $part, string $entry ): string {
		return Ui::formUrl( $id, [ 'part' => $part, 'entry' => $entry ] );
	}

	private static function short( string $text ): string {
		return mb_strimwidth( $text, 0, self::QUOTE_WIDTH, '…' );
	}
}
