<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\PageForms;

use MediaWiki\Context\RequestContext;
use MediaWiki\Html\Html;
use MediaWiki\Title\Title;
use RuntimeException;
use S3ResearchMemory\Format\Escaping;
use S3ResearchMemory\Format\PageReader;
use S3ResearchMemory\Format\PageWriter;
use S3ResearchMemory\Gate\PageSaver;
use S3ResearchMemory\Gate\PersonalEdit;
use S3ResearchMemory\Gate\RefusalMessage;
use S3ResearchMemory\Gate\SaveGate;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Conflict;
use S3ResearchMemory\Ui\Editor;
use S3ResearchMemory\Ui\Feedback;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\ReceiptList;
use S3ResearchMemory\Ui\Submission;
use S3ResearchMemory\Ui\Typed;
use S3ResearchMemory\Ui\Ui;

/**
 * Makes Page Forms safe for Lessons. By itself it escapes nothing, would carry verifications
 * through the browser, and overwrites the other edit when a conflicting form is saved twice.
 * It calls these hooks in the order that they stand here.
 */
// phpcs:disable PSR1.Methods.CamelCapsMethodName -- MediaWiki derives the names from the hooks'
final class FormHooks {

	private const RECEIPTS_SLOT = '<div class="s3rm-slot-verifications"></div>';
	private const NOTICE_SLOT = '<div class="s3rm-slot-notice"></div>';

	/** Null unless this request is for the Lesson form. */
	private ?Ui $ui = null;
	private bool $named = false;
	private ?StoredLesson $opened = null;
	private Refusal|Conflict|null $failure = null;
	/** @var array{int,string}|null The parent revision that the save was checked against, and its summary */
	private ?array $checked = null;

	public function __construct(
		private readonly Editor $editor,
		private readonly LessonStore $store,
		private readonly PersonalEdit $personalEdit,
		private readonly SaveGate $gate
	) {
	}

	public static function registerInput( $printer ): void {
		$printer->registerInputType( LessonInput::class );
	}

	public function onSpecialPageBeforeExecute( $special, $subPage ): void {
		if ( $special->getName() === 'FormEdit' ) {
			LongPost::recover( $special->getRequest() );
		}
	}

	public function onPageForms__SetTargetName( &$target, $formAndTarget ): void {
		$page = Title::newFromText( $target );
		$form = explode( '/', $formAndTarget ?? '' )[0];
		if ( $form !== LessonForm::NAME || $page?->inNamespace( NS_LESSON ) === false ) {
			return;
		}
		$this->ui = new Ui( RequestContext::getMain() );
		$request = $this->ui->context->getRequest();
		$this->named = $page !== null;
		if ( $page ) {
			$this->opened = $this->editor->opened( $page->getDBkey(), $request );
		} elseif ( $request->getCheck( 'wpSave' ) ) {
			$typed = array_filter( $request->getArray( 'Lesson', [] ), 'is_string' );
			try {
				$id = $this->editor->newId( $typed['id'] ?? '', $typed['title'] ?? '' );
			} catch ( Refusal $refusal ) {
				// Page Forms needs a valid page to draw the form again; the save is stopped below.
				[ $id, $this->failure ] = [ 'new', $refusal ];
			}
			$target = Title::makeTitle( NS_LESSON, $id )->getPrefixedText();
		}
	}

	/** After a session has ended, Page Forms would disable the button that saves the text once it is back. */
	public function onPageForms__UserCanEditPage( $page, &$showEnabled ): void {
		$showEnabled = $showEnabled || $this->ui?->context->getRequest()->getCheck( 'wpSave' );
	}

	public function onPageForms__EditFormInitialText( &$text ): void {
		if ( $this->opened?->lesson && $text !== '' ) {
			$text = PageWriter::write( Lesson::fromArray( Typed::of( $this->opened->lesson ) ) );
		}
	}

	public function onPageForms__CreateFormField( $field, &$value, $submitted ): void {
		if ( !$this->ui ) {
			return;
		}
		if ( $this->named && $field->getTemplateField()->getFieldName() === 'id' ) {
			$field->setIsHidden( true );
		}
		if ( is_string( $value ) ) {
			$value = $submitted ? Escaping::encode( $value ) : Escaping::decode( $value );
		}
	}

	public function onPageForms__RenderingEnd( &$html ): void {
		if ( $this->ui ) {
			$lesson = $this->opened?->lesson;
			$html = strtr( $html, [
				self::RECEIPTS_SLOT => $lesson ? ( new ReceiptList( $this->ui, $lesson ) )->all() : '',
				self::NOTICE_SLOT => ( new Feedback( $this->ui ) )->publicNotice(),
			] );
		}
	}

	public function onPageForms__WritePageData( $form, $page, &$text ): void {
		if ( !$this->ui ) {
			return;
		}
		try {
			$user = $this->ui->context->getUser();
			$request = $this->ui->context->getRequest();
			if ( !$user->matchEditToken( $request->getVal( 'wpEditToken' ) ?? $request->getVal( 'token' ) ) ) {
				throw Refusal::of( 'unauthorized', 'session', 'page' );
			}
			$text = $this->failure ? throw $this->failure : $this->complete( $page->getDBkey(), $text );
		} catch ( Refusal | Conflict $failure ) {
			$this->failure = $failure;
			// Page Forms then shows the form again with what was typed.
			throw new RuntimeException( wfEscapeWikiText( $failure->getMessage() ) );
		}
	}

	public function onMultiContentSave( $rendered, $user, $summary, $flags, $status ): bool {
		[ $checked, $this->checked ] = [ $this->checked, null ];
		if ( !$checked ) {
			return true;
		}
		$revision = $rendered->getRevision();
		if ( (int)( $revision->getId() ?: $revision->getParentId() ) !== $checked[0] ) {
			$status->fatal( new RefusalMessage( Refusal::of( PageSaver::RETRY, 'race', 'page' ) ) );
			return false;
		}
		$summary->text = $checked[1];
		return true;
	}

	public function onPageForms__HTMLBeforeForm( $page, &$html ): void {
		if ( !$this->ui ) {
			return;
		}
		$request = $this->ui->context->getRequest();
		$out = $this->ui->context->getOutput();
		$out->setPageTitleMsg( $out->msg( $this->opened ? 's3rm-edit-lesson' : 's3rm-new-lesson' ) );
		$out->addModuleStyles( Ui::STYLES );
		Fields::addScripts( $out );
		// A folded row would hide a refused value, and show typed text through Page Forms' own script.
		$out->addJsConfigVars( 'wgPageFormsHeightForMinimizingInstances', -1 );
		$out->addBodyClasses( 's3rm-page-forms' );
		if ( $this->opened ) {
			$this->ui->context->getSkin()->setRelevantTitle( $page );
		}
		if ( $this->opened?->fault ) {
			$out->redirect( Ui::lessonUrl( $this->opened->id, [ 'action' => 'edit' ] ) );
		}
		$base = $this->opened->revisionId ?? $request->getInt( Submission::BASE_FIELD );
		$feedback = $this->failure ? ( new Feedback( $this->ui ) )->of( $this->failure ) : '';
		$html .= Html::hidden( Submission::BASE_FIELD, $base ) . "<div class=\"s3rm\">$feedback</div>";
	}

	/** Puts what was typed into the latest revision, and asks the gate now, while its answer can be worded well. */
	private function complete( string $id, string $submitted ): string {
		$request = $this->ui->context->getRequest();
		$user = $this->ui->context->getUser();
		$typed = Typed::of( PageReader::read( $submitted ) );
		foreach ( [ 'citations', 'relations' ] as $list ) {
			// A row that was added and left empty is no entry.
			$typed[$list] = [ ...array_filter( $typed[$list], static fn ( array $row ) => implode( $row ) !== '' ) ];
		}
		$latest = $this->store->find( $id );
		$submission = $this->editor->submission( $id, $latest, $request );
		$lesson = $submission->merge( Typed::uncleaned( $typed, $submission->base ) );
		$text = $this->personalEdit->prepare( $id, PageWriter::write( $lesson ), $user );
		$summary = trim( $request->getText( 'wpSummary' ) ) ?: $this->editor->summary( $latest?->lesson, $lesson );
		if ( $text !== $latest?->text ) {
			$this->gate->judge( $id, $latest, $text, $user, $summary );
		}
		$this->checked = [ $latest->revisionId ?? 0, $summary ];
		return $text;
	}
}
