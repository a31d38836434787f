<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use MediaWiki\Hook\AlternateEditHook;
use S3ResearchMemory\Model\Merge;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Typed;
use S3ResearchMemory\Ui\Ui;

/** Leads an undo that clashes with a later edit to the form, where the person can settle it. */
final class UndoHooks implements AlternateEditHook {

	public function __construct( private readonly LessonStore $store ) {
	}

	/** @inheritDoc */
	public function onAlternateEdit( $editPage ): bool {
		$page = $editPage->getTitle();
		$request = $editPage->getContext()->getRequest();
		if ( !$page->inNamespace( NS_LESSON ) || $request->wasPosted() || !$request->getInt( 'undo' ) ) {
			return true;
		}
		$id = $page->getDBkey();
		$undone = $this->store->version( $id, $request->getInt( 'undo' ) )?->lesson;
		$before = $this->store->version( $id, $request->getInt( 'undoafter' ) )?->lesson;
		$latest = $this->store->find( $id )?->lesson;
		// The form holds no entries, so it could undo only part of an edit that changed one.
		if ( !$undone || !$before || !$latest || $undone->lists() !== $before->lists() ) {
			return true;
		}
		$merge = new Merge();
		$merge->lessons( Typed::of( $undone ), Typed::of( $before ), Typed::of( $latest ) );
		if ( !$merge->isSettled() ) {
			$query = [ 'part' => 'undo' ] + $request->getValues( 'undo', 'undoafter', 'uselang' );
			$editPage->getContext()->getOutput()->redirect( Ui::formUrl( $id, $query ) );
		}
		return $merge->isSettled();
	}
}
