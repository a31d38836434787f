<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Gate;

use MediaWiki\Hook\FormatAutocommentsHook;
use MediaWiki\Html\Html;
use S3ResearchMemory\Signing\OperationRecord;

/** Shows an operation record in history lists as what was done and why, in plain text. */
final class RecordFormatter implements FormatAutocommentsHook {

	public const OPENING = '<span class="s3rm-record"';

	/** @inheritDoc */
	public function onFormatAutocomments( &$comment, $pre, $auto, $post, $title, $local, $wikiId ): void {
		if ( $title && $title->getNamespace() !== NS_LESSON ) {
			return;
		}
		$record = OperationRecord::fromComment( htmlspecialchars_decode( $auto, ENT_QUOTES ) );
		$message = $record ? wfMessage( "s3rm-record-$record->action" ) : null;
		if ( $message?->exists() ) {
			$text = $message->plaintextParams( $record->reason )->text();
			if ( $record->onBehalfOf !== '' ) {
				$text = wfMessage( 's3rm-recorded-for' )->plaintextParams( $record->onBehalfOf, $text )->text();
			}
			$html = Html::element( 'span', [ 'class' => 's3rm-record', 'title' => $record->operationId ], $text );
			// MediaWiki looks for links in what this hook returns.
			$comment = strtr( $html, [ '[' => '&#91;', ']' => '&#93;' ] );
		}
	}
}
