<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Html\Html;
use MediaWiki\SpecialPage\IncludableSpecialPage;
use MediaWiki\SpecialPage\SpecialPage;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Ui;

/** Searches and lists Lessons. Included in a page, as the main page does, it gives an overview. */
final class SpecialLessons extends IncludableSpecialPage {

	private const PAGE_SIZE = 20;
	private const OVERVIEW = [ 'recent' => [ [], 8 ], 'needy' => [ [ 'state' => 'needs_evidence' ], 4 ] ];
	private const MOST_AUTHORS = 200;

	private Ui $ui;

	public function __construct(
		private readonly Finder $finder,
		private readonly Catalog $catalog,
		private readonly LessonStore $store
	) {
		parent::__construct( 'Lessons' );
	}

	/** @inheritDoc */
	public function execute( $subPage ): void {
		$this->setHeaders();
		$this->ui = new Ui( $this->getContext() );
		$this->getOutput()->addModuleStyles( Ui::STYLES );
		$this->getOutput()->addHTML( Html::rawElement(
			'div', [ 'class' => 's3rm' ], $this->including() ? $this->overview() : $this->results()
		) );
	}

	/** @inheritDoc */
	public function maxIncludeCacheTime(): int {
		return 0;
	}

	/** @inheritDoc */
	protected function getGroupName(): string {
		return 'pages';
	}

	private function overview(): string {
		$columns = '';
		foreach ( self::OVERVIEW as $name => [ $filters, $limit ] ) {
			$ids = $this->catalog->newest( $filters, $limit );
			$all = [ 'href' => Ui::listUrl( $filters ) ];
			$heading = Ui::row( 's3rm-heading', [
				// A real heading would be given an anchor and a place in the including page's contents.
				$this->ui->element( 'div', [ 'role' => 'heading', 'aria-level' => 2 ], "list-$name" ),
				$ids ? $this->ui->element( 'a', $all, 'see-all', $this->catalog->count( $filters ) ) : '',
			] );
			$columns .= Html::rawElement( 'section', [ 'id' => "s3rm-$name" ], $heading . (
				$ids ? $this->listOf( $ids ) : $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], "empty-$name" )
			) );
		}
		return Html::rawElement( 'p', [ 'class' => 's3rm-welcome' ], $this->ui->element( 'span', [], 'welcome' ) . ' '
				. $this->ui->link( $this->ui->guideUrl(), 'guide' ) )
			. ( new SearchForm( $this->ui ) )->html( '' )
			. Html::rawElement( 'div', [ 'class' => 's3rm-overview' ], $columns );
	}

	private function results(): string {
		$request = $this->getRequest();
		$query = mb_substr( trim( $request->getText( 'q' ) ), 0, Finder::LONGEST_QUERY );
		$filters = array_filter( $request->getValues( 'state', ...array_keys( Catalog::FACETS ) ),
			static fn ( mixed $value ) => is_string( $value ) && $value !== '' );
		$offset = min( max( 0, $request->getInt( 'offset' ) ), 1 << 30 );
		if ( $query === '' ) {
			$total = $this->catalog->count( $filters );
			$ids = $this->catalog->newest( $filters, self::PAGE_SIZE, $offset );
		} else {
			$found = $this->finder->search( $query, $filters );
			[ $total, $ids ] = [ count( $found ), array_slice( $found, $offset, self::PAGE_SIZE ) ];
		}
		$this->getOutput()->addModules( 'ext.s3rm.filters' );
		$form = new SearchForm( $this->ui );
		$everywhere = SpecialPage::getTitleFor( 'Search' )
			->getLocalURL( [ 'search' => $query, 'profile' => 'all', 'fulltext' => 1 ] );
		return $form->html( $query, $form->filters( $filters, $this->catalog->authors( self::MOST_AUTHORS ) ) )
			. ( $this->finder->wasRanked() ? '' : $this->ui->element(
				'p', [ 'class' => 's3rm-banner s3rm-unranked' ], 'unranked', Finder::MOST_SCANNED
			) )
			. Ui::row( 's3rm-quiet s3rm-total', [
				$this->ui->element( 'span', [ 'role' => 'status' ], $total ? 'total' : 'nothing-found', $total ),
				$query === '' ? '' : $this->ui->link( $everywhere, 'search-everywhere' ),
			] )
			. $this->listOf( $ids, $query )
			. $this->pager( [ 'q' => $query ] + $filters, $offset, $total );
	}

	private function listOf( array $ids, string $query = '' ): string {
		return ( new ResultList( $this->ui, $this->store, $this->catalog, new Terms( $query ) ) )->html( $ids );
	}

	private function pager( array $query, int $offset, int $total ): string {
		$link = fn ( string $key, int $start ) => $this->ui->link(
			Ui::listUrl( $query + [ 'offset' => max( 0, $start ) ] ), $key, 's3rm-button'
		);
		return Ui::row( 's3rm-pager', [
			$offset ? $link( 'previous', $offset - self::PAGE_SIZE ) : '',
			$offset + self::PAGE_SIZE < $total ? $link( 'next', $offset + self::PAGE_SIZE ) : '',
		] );
	}
}
