<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Activity;

use MediaWiki\Feed\AtomFeed;
use MediaWiki\Feed\FeedItem;
use MediaWiki\Html\Html;
use MediaWiki\MainConfigNames;
use MediaWiki\Parser\Sanitizer;
use MediaWiki\SpecialPage\SpecialPage;
use MediaWiki\Title\Title;
use S3ResearchMemory\Gate\OperatorImport;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\Chronicle;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Storage\ReviewQueue;
use S3ResearchMemory\Ui\Portion;
use S3ResearchMemory\Ui\Ui;
use Wikimedia\Rdbms\IConnectionProvider;

/** What was learned and what changed: in the past "days" or "from" one date "to" another, by "topic" or "person". */
final class SpecialLessonActivity extends SpecialPage {

	private const FEW = 12;
	private const MORE = 25;
	private const FEED_DAYS = 30;
	private const FEED_ENTRIES = 30;
	private const MOST_DAYS = 36500;
	private const MOST_TOPICS = 200;

	private Ui $ui;
	/** @var array<string,string> */
	private array $filters;

	public function __construct(
		private readonly IConnectionProvider $databases,
		private readonly Chronicle $chronicle,
		private readonly Catalog $catalog,
		private readonly LessonStore $store,
		private readonly ReviewQueue $review
	) {
		parent::__construct( 'LessonActivity' );
	}

	/** @inheritDoc */
	public function execute( $subPage ): void {
		$this->setHeaders();
		$this->ui = new Ui( $this->getContext() );
		$request = $this->getRequest();
		$this->filters = array_filter(
			$request->getValues( 'topic', 'person', 'uselang' ),
			static fn ( mixed $value ) => is_string( $value ) && $value !== ''
		);
		$zone = $this->ui->zone();
		$asked = $request->getCheck( 'days' )
			? Period::past( min( max( 0, $request->getInt( 'days' ) ), self::MOST_DAYS ), $zone )
			: Period::between( $request->getText( 'from' ), $request->getText( 'to' ), $zone );
		$period = $asked ?? Period::between( '', '', $zone );
		$edits = new Edits(
			$this->databases->getPrimaryDatabase(),
			$this->catalog,
			$period,
			$this->filters['topic'] ?? '',
			$this->filters['person'] ?? ''
		);
		if ( $request->getRawVal( 'feed' ) === 'atom' ) {
			$this->sendFeed( $edits );
			return;
		}
		$out = $this->getOutput();
		$out->addModuleStyles( Ui::STYLES );
		$out->addFeedLink( 'atom', $this->feedUrl() );
		$out->addHTML( Html::rawElement(
			'div',
			[ 'class' => 's3rm s3rm-digest' ],
			( $asked ? '' : $this->ui->element( 'p', [ 'class' => 's3rm-banner' ], 'activity-bad-period' ) )
			. $this->choices( $period, $edits ) . $this->report( $period, $edits )
		) );
	}

	/** @inheritDoc */
	protected function getGroupName(): string {
		return 'changes';
	}

	private function choices( Period $period, Edits $edits ): string {
		$form = new ActivityForm( $this->ui, $this->filters );
		$topics = array_column( $this->catalog->commonTopics( self::MOST_TOPICS ), 'name' );
		$review = [ 'href' => Ui::specialUrl( 'LessonReview' ) ];
		return Ui::row( 's3rm-presets', [
			...$form->presets( $period ),
			$this->ui->link( $this->feedUrl(), 'activity-feed' ),
			$this->ui->element( 'a', $review, 'review-link', $this->review->total() ),
		] ) . $form->html( $period, [ 'topic' => $topics, 'person' => $edits->people() ] );
	}

	private function report( Period $period, Edits $edits ): string {
		$times = $edits->byKind();
		$isCut = count( $times['new'] ) + count( $times['changed'] ) === Edits::MOST;
		$html = Ui::row( 's3rm-legend', [
			Html::element( 'strong', [], $period->label( $this->getLanguage() ) ),
			...array_map( fn ( string $kind ) => $this->ui->element(
				'span', [ 'class' => "s3rm-key-$kind" ], "activity-count-$kind", count( $times[$kind] )
			), array_keys( $times ) ),
		] ) . ( $isCut ? $this->ui->element( 'p', [ 'class' => 's3rm-banner' ], 'activity-cut', Edits::MOST ) : '' )
			. ( new Chart( $this->ui, $this->filters ) )->html( $period, $times );
		foreach ( Portion::sections( $this->ui, array_keys( $times ) ) as $kind ) {
			$portion = new Portion( $this->ui, $kind, self::FEW, self::MORE, $period->query() + $this->filters );
			$stories = $this->stories( array_slice( array_keys( $times[$kind] ), $portion->offset, $portion->limit ) );
			$rows = implode( '', array_map( fn ( array $story ) => $this->row( $stories, $story ), $stories->all ) )
				. ( $kind === 'new' ? $this->importRow( $edits->imports() ) : '' );
			$html .= Html::rawElement(
				'section',
				[ 'id' => "s3rm-activity-$kind" ],
				$this->ui->element( 'h2', [], "activity-$kind" )
				. ( $rows ? "<ol>$rows</ol>" : $this->ui->element( 'p', [], 'activity-none' ) )
				. $portion->pager( count( $times[$kind] ) )
			);
		}
		return $html;
	}

	private function row( Stories $stories, array $story ): string {
		$sentences = array_map( static fn ( string $html ) => "<div>$html</div>", $stories->sentences( $story ) );
		$diff = Ui::lessonUrl( $story['lesson'], [ 'diff' => $story['revision_id'] ] );
		return Html::rawElement(
			'li',
			[ 'data-lesson' => $story['lesson'] ],
			implode( '', $sentences ) . $stories->details( $story ) . Ui::row( 's3rm-quiet', [
				$this->ui->date( $story['time'] ),
				$story['actor'] === '' ? '' : Html::element( 'span', [], $this->ui->writer( $story, 'actor' ) ),
				$story['action'] === 'create' ? '' : $this->ui->link( $diff, 'activity-diff' ),
				$stories->marks( $story ),
			] )
		);
	}

	private function importRow( ?array $imports ): string {
		return $imports ? Html::rawElement(
			'li',
			[ 'class' => 's3rm-imports' ],
			'<div>' . $this->ui->element( 'a', [ 'href' => $this->importsUrl() ], 'event-imported', $imports['count'] )
			. '</div>' . Ui::row( 's3rm-quiet', [ $this->ui->date( $imports['time'] ) ] )
		) : '';
	}

	private function sendFeed( Edits $edits ): void {
		$ids = array_keys( array_replace( ...array_values( $edits->byKind() ) ) );
		rsort( $ids );
		$stories = $this->stories( array_slice( $ids, 0, self::FEED_ENTRIES ) );
		$items = [];
		foreach ( $stories->all as $story ) {
			$sentences = $stories->sentences( $story );
			$isNew = $story['action'] === 'create';
			$headline = Sanitizer::stripAllTags( $sentences[0] );
			$items[$story['revision_id']] = new FeedItem(
				$isNew ? $this->ui->text( 'event-new', $headline ) : $headline,
				implode( '<br>', $sentences ) . $stories->details( $story ) . $stories->marks( $story ),
				Title::makeTitle( NS_LESSON, $story['lesson'] )
					->getFullURL( [ $isNew ? 'oldid' : 'diff' => $story['revision_id'] ] ),
				$story['time'],
				$this->ui->writer( $story, 'actor' ) ?: $this->msg( 'rev-deleted-user' )->text()
			);
		}
		$imports = $edits->imports();
		if ( $imports ) {
			$text = $this->ui->text( 'event-imported', $imports['count'] );
			$url = "{$this->importsUrl()}#{$imports['revision_id']}";
			$items[$imports['revision_id']] = new FeedItem(
				$text, htmlspecialchars( $text ), $url, $imports['time'], OperatorImport::IMPORTER
			);
		}
		krsort( $items );
		$name = [ $this->getConfig()->get( MainConfigNames::Sitename ), $this->getDescription()->text() ];
		$isCut = count( $ids ) > self::FEED_ENTRIES;
		$feed = new AtomFeed(
			implode( ' · ', [ ...$name, ...array_diff_key( $this->filters, [ 'uselang' => 0 ] ) ] ),
			$isCut ? $this->ui->text( 'activity-cut', self::FEED_ENTRIES ) : '',
			$this->getPageTitle()->getFullURL( $this->filters )
		);
		$feed->outHeader();
		array_map( $feed->outItem( ... ), $items );
		$feed->outFooter();
	}

	private function stories( array $revisionIds ): Stories {
		return new Stories( $this->ui, $this->chronicle, $this->catalog, $this->store, $revisionIds );
	}

	private function importsUrl(): string {
		return SpecialPage::getTitleFor( 'Contributions', OperatorImport::IMPORTER )->getFullURL( [ 'newOnly' => 1 ] );
	}

	private function feedUrl(): string {
		return $this->getPageTitle()->getLocalURL( [ 'feed' => 'atom', 'days' => self::FEED_DAYS ] + $this->filters );
	}
}
