<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Hook\SidebarBeforeOutputHook;
use MediaWiki\Hook\SkinTemplateNavigation__UniversalHook;
use MediaWiki\Page\Hook\BeforeDisplayNoArticleTextHook;
use MediaWiki\Registration\ExtensionRegistry;
use MediaWiki\Title\Title;
use S3ResearchMemory\Ui\Ui;

/** Leads people to the forms and lists: one Edit tab, with the raw editor under "More". */
final class NavigationHooks implements
	SkinTemplateNavigation__UniversalHook,
	SidebarBeforeOutputHook,
	BeforeDisplayNoArticleTextHook
{

	private const EDIT_TABS = [ 'edit', 'viewsource', 'formedit', 've-edit' ];

	/** @inheritDoc */
	// phpcs:ignore PSR1.Methods.CamelCapsMethodName -- MediaWiki names it
	public function onSkinTemplateNavigation__Universal( $skin, &$links ): void {
		$page = $skin->getRelevantTitle();
		if ( !$page->inNamespace( NS_LESSON ) ) {
			return;
		}
		$ui = new Ui( $skin->getContext() );
		if ( self::wasDeleted( $page ) ) {
			$links['views'] = array_diff_key( $links['views'], array_flip( self::EDIT_TABS ) );
			return;
		}
		if ( $page->exists() && $skin->getUser()->isRegistered() && !$ui->mayEdit( $page->getDBkey() ) ) {
			unset( $links['views']['formedit'] );
			return;
		}
		$source = [ 'href' => $page->getLocalURL( [ 'action' => 'edit' ] ), 'text' => $ui->text( 'raw-editor' ) ];
		$links['actions']['s3rm-source'] = $source;
		$here = $skin->getTitle();
		// A visitor gets the tab too: it leads through the login page to the form.
		$tab = [
			'href' => Ui::formUrl( $page->getDBkey() ),
			'text' => $skin->msg( $page->exists() ? 'edit' : 'create' )->text(),
			'class' => $here->isSpecial( 'EditLesson' ) || $here->isSpecial( 'FormEdit' ) ? 'selected' : '',
		];
		$others = array_diff_key( $links['views'], array_flip( self::EDIT_TABS ) );
		$links['views'] = array_intersect_key( $others, [ 'view' => true ] ) + [ 'edit' => $tab ] + $others;
	}

	/** @inheritDoc */
	public function onSidebarBeforeOutput( $skin, &$sidebar ): void {
		$ui = new Ui( $skin->getContext() );
		$urls = [
			'all-lessons' => Ui::listUrl(),
			'new-lesson' => Ui::formUrl(),
			'activity-link' => Ui::specialUrl( 'LessonActivity' ),
			'review' => Ui::specialUrl( 'LessonReview' ),
			'guide' => $ui->guideUrl(),
		];
		if ( ExtensionRegistry::getInstance()->isLoaded( 'SemanticMediaWiki' ) ) {
			$urls['queries'] = $ui->helpUrl( 'queries' );
		}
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
		// Whatever cites a deleted Lesson's ID would come to cite another claim.
		[ $message, $newId ] = self::wasDeleted( $article->getTitle() )
			? [ 'lesson-deleted', '' ]
			: [ 'no-such-lesson', $id ];
		$ui->context->getOutput()->addHTML( $ui->element( 'p', [], $message, $id ) . Ui::row( 's3rm', [
			$ui->link( Ui::listUrl( [ 'q' => strtr( $id, '_', ' ' ) ] ), 'search', 's3rm-button' ),
			$ui->link( Ui::formUrl( $newId ), 'new-lesson', 's3rm-button' ),
		] ) );
		return false;
	}

	private static function wasDeleted( Title $page ): bool {
		return !$page->exists() && $page->hasDeletedEdits();
	}
}
