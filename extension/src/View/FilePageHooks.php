<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\View;

use MediaWiki\Html\Html;
use MediaWiki\Output\Hook\BeforePageDisplayHook;
use MediaWiki\Page\Hook\ImagePageAfterImageLinksHook;
use S3ResearchMemory\Storage\Catalog;
use S3ResearchMemory\Storage\TrustTables;
use S3ResearchMemory\Ui\Ui;

/** Lists the Lessons that cite a file, on its page and before it is deleted. */
final class FilePageHooks implements ImagePageAfterImageLinksHook, BeforePageDisplayHook {

	private const MOST_LISTED = 100;

	public function __construct( private readonly TrustTables $trust, private readonly Catalog $catalog ) {
	}

	/** @inheritDoc */
	public function onImagePageAfterImageLinks( $imagePage, &$html ): void {
		$html .= $this->citing( new Ui( $imagePage->getContext() ), $imagePage->getTitle()->getDBkey(), 'cited-by' );
	}

	/** @inheritDoc The form that deletes a file has no hook of its own. */
	public function onBeforePageDisplay( $out, $skin ): void {
		if ( !$out->getTitle()->inNamespace( NS_FILE ) ) {
			return;
		}
		$out->addModuleStyles( Ui::STYLES );
		if ( $out->getActionName() === 'delete' && !$out->getRequest()->wasPosted() ) {
			$ui = new Ui( $out->getContext() );
			$out->prependHTML( $this->citing( $ui, $out->getTitle()->getDBkey(), 'delete-cited', 's3rm-banner' ) );
		}
	}

	private function citing( Ui $ui, string $name, string $message, string $class = '' ): string {
		$all = $this->trust->citing( $name );
		$ids = array_slice( $all, 0, self::MOST_LISTED );
		[ $titles, $warnings ] = [ $this->catalog->titles( $ids ), $this->catalog->warnings( $ids ) ];
		$items = array_map(
			static fn ( string $id ) => Ui::lessonLink( $id, $titles[$id] ?? '' ) . $ui->marks( $warnings[$id] ?? [] ),
			$ids
		);
		if ( count( $all ) > count( $ids ) ) {
			$items[] = $ui->element( 'span', [], 'and-more', count( $all ) - count( $ids ) );
		}
		return $all ? Html::rawElement(
			'div',
			[ 'class' => "s3rm s3rm-citing $class" ],
			$ui->element( 'strong', [], $message, count( $all ) )
			. '<ul><li>' . implode( '</li><li>', $items ) . '</li></ul>'
		) : '';
	}
}
