<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Html\Html;
use MediaWiki\SpecialPage\SpecialPage;
use S3ResearchMemory\Model\Topics;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\TopicLinks;
use S3ResearchMemory\Ui\Ui;
use Wikimedia\FileBackend\FileBackend;

/** The lab's topics, or one topic: its Lessons, a map of their relations, and their export. */
final class SpecialLessonTopics extends SpecialPage {

	private const MOST_TOPICS = 500;

	private Ui $ui;

	public function __construct( private readonly Catalog $catalog, private readonly LessonStore $store ) {
		parent::__construct( 'LessonTopics' );
	}

	/** @inheritDoc */
	public function execute( $subPage ): void {
		$this->setHeaders();
		$this->ui = new Ui( $this->getContext() );
		$topic = trim( $this->getRequest()->getText( 'topic', strtr( $subPage ?? '', '_', ' ' ) ) );
		if ( $topic !== '' && $this->getRequest()->getRawVal( 'export' ) === 'markdown' ) {
			$this->export( $topic );
			return;
		}
		$out = $this->getOutput();
		$out->addModuleStyles( Ui::STYLES );
		$html = $topic === '' ? $this->index() : $this->page( $topic );
		$out->addHTML( Html::rawElement( 'div', [ 'class' => 's3rm s3rm-topic-page' ], $html ) );
	}

	/** @inheritDoc */
	protected function getGroupName(): string {
		return 'pages';
	}

	private function index(): string {
		$groups = [ 'mechanisms' => '', 'subjects' => '' ];
		foreach ( $this->catalog->commonTopics( self::MOST_TOPICS ) as [ 'name' => $topic, 'count' => $count ] ) {
			$name = $this->ofMechanism( $topic, 'name' );
			$number = Html::element( 'span', [ 'class' => 's3rm-quiet' ], $this->getLanguage()->formatNum( $count ) );
			$groups[$name ? 'mechanisms' : 'subjects'] .= Html::rawElement(
				'a', [ 'href' => TopicLinks::url( $name ?? $topic ) ], htmlspecialchars( $name ?? $topic ) . " $number"
			) . ' ';
		}
		$html = '';
		foreach ( array_filter( $groups ) as $group => $links ) {
			$html .= $this->section( $group, Html::rawElement( 'div', [ 'class' => 's3rm-topics' ], $links ) );
		}
		return $this->ui->element( 'p', [], $html === '' ? 'no-topics' : 'topics-intro', self::MOST_TOPICS ) . $html;
	}

	private function page( string $topic ): string {
		$pager = new Pager( $this->ui );
		$filters = [ 'topic' => $topic ];
		$total = $this->catalog->count( $filters );
		$ids = $this->catalog->newest( $filters, Pager::SIZE, $pager->offset );
		$name = $this->name( $topic );
		$this->getOutput()->setPageTitleMsg( $this->msg( 's3rm-topic-title' )->plaintextParams( $name ) );
		$head = $this->definition( $topic ) . Ui::row( 's3rm-ways', [
			$this->ui->element( 'span', [ 'role' => 'status' ], $total ? 'total' : 'topic-empty', $total ),
			...$total ? $this->actions( $name ) : [],
			$this->ui->link( TopicLinks::url(), 'all-topics' ),
		] );
		if ( !$ids ) {
			return $head;
		}
		$list = ( new ResultList( $this->ui, $this->store, $this->catalog, new Terms( '' ) ) )->html( $ids )
			. $pager->links( $total, static fn ( array $page ) => TopicLinks::url( $name, $page ) );
		$map = ( new RelationMap( $this->ui, $this->catalog, $topic, $ids ) )->html();
		return $head . Html::rawElement(
			'div', [ 'class' => 's3rm-overview' ], $this->section( 'lessons', $list ) . $this->section( 'map', $map )
		);
	}

	private function definition( string $topic ): string {
		$mechanism = $this->catalog->topics()->mechanism( $topic );
		if ( !$mechanism ) {
			return '';
		}
		$names = [ ...array_values( $mechanism['name'] ), ...$mechanism['other_names'] ?? [] ];
		$others = implode( ', ', array_diff( $names, [ $this->name( $topic ) ] ) );
		return Html::element( 'p', [], $this->ofMechanism( $topic, 'sentence' ) )
			. ( $others === '' ? '' : $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'topic-names', $others ) );
	}

	/** @return string[] HTML */
	private function actions( string $topic ): array {
		$export = [ 'export' => 'markdown', 'uselang' => $this->getRequest()->getRawVal( 'uselang' ) ];
		return [
			$this->ui->link( Ui::listUrl( [ 'topic' => $topic ] ), 'topic-search' ),
			$this->ui->link( Ui::specialUrl( 'LessonActivity', [ 'topic' => $topic ] ), 'topic-activity' ),
			$this->ui->link( TopicLinks::url( $topic, $export ), 'topic-export' ),
		];
	}

	private function export( string $topic ): void {
		$name = $this->name( $topic );
		$markdown = ( new TopicDocument( $this->ui, $this->catalog, $this->store ) )
			->markdown( $name, ( new Pager( $this->ui ) )->offset );
		$file = trim( preg_replace( '/[^\p{L}\p{N}]+/u', '-', mb_substr( $name, 0, 60 ) ), '-' ) ?: 'topic';
		$this->getOutput()->disable();
		$response = $this->getRequest()->response();
		$response->header( 'Content-Type: text/markdown; charset=utf-8' );
		$response->header( 'Cache-Control: no-store' );
		$response->header( 'Content-Disposition: ' . FileBackend::makeContentDisposition( 'attachment', "$file.md" ) );
		print $markdown;
	}

	private function name( string $topic ): string {
		return $this->ofMechanism( $topic, 'name' ) ?? $this->catalog->topicName( $topic ) ?? $topic;
	}

	private function ofMechanism( string $topic, string $part ): ?string {
		$mechanism = $this->catalog->topics()->mechanism( $topic );
		return $mechanism ? Topics::inLanguage( $mechanism[$part], $this->getLanguage()->getCode() ) : null;
	}

	private function section( string $name, string $html ): string {
		$heading = Ui::row( 's3rm-heading', [ $this->ui->element( 'h2', [], "topic-$name" ) ] );
		return Html::rawElement( 'section', [ 'id' => "s3rm-topic-$name" ], $heading . $html );
	}
}
