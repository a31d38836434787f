<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Search;

use MediaWiki\Config\Config;
use MediaWiki\Rest\Hook\SearchResultProvideDescriptionHook;
use MediaWiki\Search\Hook\PrefixSearchBackendHook;
use MediaWiki\Search\TitleMatcher;
use MediaWiki\SpecialPage\Hook\SpecialPageBeforeExecuteHook;
use MediaWiki\Title\Title;
use S3ResearchMemory\View\Ui;

/** Points the wiki's search box, and its suggestions, at Lessons. */
final class SearchBoxHooks implements
	SpecialPageBeforeExecuteHook,
	PrefixSearchBackendHook,
	SearchResultProvideDescriptionHook
{

	public function __construct(
		private readonly Finder $finder,
		private readonly Catalog $catalog,
		private readonly TitleMatcher $matcher,
		private readonly Config $config
	) {
	}

	/** @inheritDoc */
	public function onSpecialPageBeforeExecute( $special, $subPage ): bool {
		if ( $special->getName() !== 'Search' || !$this->config->get( 'S3RMSearchBox' ) ) {
			return true;
		}
		$request = $special->getRequest();
		$query = trim( $request->getText( 'search' ) );
		$choseScope = preg_grep( '/^(profile|ns\d+)$/', $request->getValueNames() );
		$namesPage = $query !== '' && !$request->getCheck( 'fulltext' ) && $this->matcher->getNearMatch( $query );
		if ( $choseScope || $namesPage ) {
			return true;
		}
		$special->getOutput()->redirect( Ui::listUrl( [ 'q' => $query ] + $request->getValues( 'uselang' ) ) );
		return false;
	}

	/** @inheritDoc The skin's suggestions come by REST; the Action API's prefix search keeps its meaning. */
	public function onPrefixSearchBackend( $ns, $search, $limit, &$results, $offset ): bool {
		if ( MW_ENTRY_POINT !== 'rest' || !in_array( NS_MAIN, $ns ) || !$this->config->get( 'S3RMSearchBox' ) ) {
			return true;
		}
		$results = array_map(
			static fn ( string|int $id ) => Title::makeTitle( NS_LESSON, (string)$id )->getPrefixedText(),
			array_keys( $this->finder->complete( $search, $limit ) )
		);
		return !$results;
	}

	/** @inheritDoc */
	public function onSearchResultProvideDescription( array $pageIdentities, &$descriptions ): void {
		$lessons = array_filter( $pageIdentities, static fn ( $page ) => $page->getNamespace() === NS_LESSON );
		$ids = array_map( static fn ( $page ) => $page->getDBkey(), $lessons );
		$titles = $this->catalog->titles( array_values( $ids ) );
		foreach ( $ids as $pageId => $id ) {
			$descriptions[$pageId] = $titles[$id] ?? null;
		}
	}
}
