<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Hook\SidebarBeforeOutputHook;
use MediaWiki\Hook\SkinTemplateNavigation__UniversalHook;
use MediaWiki\Page\Hook\BeforeDisplayNoArticleTextHook;
use S3ResearchMemory\Ui\Ui;

/** Leads people to the forms and lists: one Edit tab, with the raw editor under "More". */
final class NavigationHooks implements
	SkinTemplateNavigation__UniversalHook,
	SidebarBeforeOutputHook,
	BeforeDisplayNoArticleTextHook
{

	/** @inheritDoc */
	// phpcs:ignore PSR1.Methods.CamelCapsMethodName -- MediaWiki names it
	public function onSkinTemplateNavigation__Universal( $skin, &$links ): void {
		$page = $skin->getRelevantTitle();
		if ( !$page->inNamespace( NS_LESSON ) ) {
			return;
		}
		$ui = new Ui( $skin->getContext() );
		$source = [ 'href' => $page->getLocalURL( [ 'action' => 'edit' ] ), 'text' => $ui->text( 'raw-editor' ) ];
		$links['actions']['s3rm-source'] = $source;
		$here = $skin->getTitle();
		// A visitor gets the tab too: it leads through the login page to the form.
		$tab = [
			'href' => Ui::formUrl( $page->getDBkey() ),
			'text' => $skin->msg( $page->exists() ? 'edit' : 'create' )->text(),
			'class' => $here->isSpecial( 'EditLesson' ) || $here->isSpecial( 'FormEdit' ) ? 'selected' : '',
		];
		$others = array_diff_key( $links['views'], array_flip( [ 'edit', 'viewsource', 'formedit', 've-edit' ] ) );
		$links['views'] = array_intersect_key( $others, [ 'view' => true ] ) + [ 'edit' => $tab ] + $others;
	}

	/** @inheritDoc */
	public function onSidebarBeforeOutput( $skin, &$sidebar ): void {
		$ui = new Ui( $skin->getContext() );
		$urls = [ 'all-lessons' => Ui::listUrl(), 'new-lesson' => Ui::formUrl(), 'guide' => $ui->guideUrl() ];
		$links = [];
		foreach ( $urls as $key => $url ) {
			$links[] = [ 'id' => "n-s3rm-$key", 'href' => $url, 'text' => $ui->text( $key ) ];
		}
		$sidebar['navigation'] ??= [];
		array_splice( $sidebar['navigation'], 1, 0, $links );
	}

	/** @inheritDoc */
	public function onBeforeDisplayNoArticleText( $article ): bool {
		if ( !$article->getTitle()->inNamespace( NS_LESSON ) || $article->getOldID() ) {
			return true;
		}
		$ui = new Ui( $article->getContext() );
		$id = $article->getTitle()->getDBkey();
		$ui->context->getOutput()->addHTML( $ui->element( 'p', [], 'no-such-lesson', $id ) . Ui::row( 's3rm', [
			$ui->link( Ui::listUrl( [ 'q' => strtr( $id, '_', ' ' ) ] ), 'search', 's3rm-button' ),
			$ui->link( Ui::formUrl( $id ), 'new-lesson', 's3rm-button' ),
		] ) );
		return false;
	}
}
