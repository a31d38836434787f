<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\PageForms;

use MediaWiki\Context\RequestContext;
use MediaWiki\Html\Html;
use MediaWiki\Request\WebRequest;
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
use S3ResearchMemory\Model\Text;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Conflict;
use S3ResearchMemory\Ui\Editor;
use S3ResearchMemory\Ui\Feedback;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\ReceiptList;
use S3ResearchMemory\Ui\SentForm;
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
	private const EVIDENCE_ROWS = 'Lesson_evidence';
	private const NOTICE_SLOT = '<div class="s3rm-slot-notice"></div>';

	/** Null unless this request is for the Lesson form. */
	private ?Ui $ui = null;
	private bool $named = false;
	private ?StoredLesson $opened = null;
	private Refusal|Conflict|null $failure = null;
	/** @var array{int,string}|null The parent revision that the save was checked against, and its summary */
	private ?array $checked = null;
	private ?SentForm $sent = null;
	private ?Submission $submission = null;
	/** What Typed::of() gives for the submitted form, empty rows included. */
	private array $typed = [];
	/** What the submitted form would save. */
	private ?Lesson $draft = null;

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
		if ( $special->getName() !== 'FormEdit' ) {
			return;
		}
		$request = $special->getRequest();
		[ $form, $target ] = $request->getCheck( 'form' )
			? [ $request->getText( 'form' ), $request->getText( 'target' ) ]
			: array_pad( explode( '/', $subPage ?? '', 2 ), 2, '' );
		if ( $form !== LessonForm::NAME || !$request->getCheck( Submission::BASE_FIELD ) ) {
			LongPost::recover( $request );
			return;
		}
		// MediaWiki's cleaning would put U+FFFD for the control characters that a Lesson just drops.
		$posted = Text::normaliseAll( LongPost::values( $request ) );
		foreach ( $posted as $name => $value ) {
			$request->setVal( (string)$name, $value );
		}
		// The form's own base revision decides on conflicts, not MediaWiki's merge of lines.
		$request->unsetVal( 'wpEdittime' );
		$request->unsetVal( 'editRevId' );
		$this->putBackVerified( Title::newFromText( $target )?->getDBkey() ?? '', $posted, $request );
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
		$id = $page?->getDBkey();
		if ( $request->getCheck( 'wpSave' ) ) {
			try {
				$this->sent = $this->editor->receive( $request, $this->ui->context->getUser() );
				$typed = array_filter( $request->getArray( 'Lesson', [] ), 'is_string' );
				$id ??= $this->editor->idToCreate( $typed, $this->sent );
			} catch ( Refusal $refusal ) {
				$this->failure = $refusal;
			}
			// Page Forms needs a valid page to draw the form again; a refused save is stopped below.
			$target = Title::makeTitle( NS_LESSON, $id ?? 'new' )->getPrefixedText();
		}
		$this->opened = $page ? $this->editor->opened( $id, $request ) : null;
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
			$text = $this->complete( $page->getDBkey(), $text );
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

	public function onRevisionFromEditComplete( $page, $revision ): void {
		if ( $this->submission ) {
			$this->sent?->remember( $revision, Rows::withoutEmpty( $this->typed ), $this->submission );
		}
		$this->sent = null;
	}

	public function onPageForms__HTMLBeforeForm( $page, &$html ): void {
		$this->sent = null;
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
		$html .= Html::hidden( Submission::BASE_FIELD, $base )
			. Html::hidden( SentForm::FIELD, SentForm::nameIn( $request ) )
			. Html::rawElement( 'div', [ 'class' => 's3rm s3rm-form' ], $this->failure ? $this->feedback() : '' );
	}

	/** Page Forms draws the form again from the request, and has no other way to bring a row back. */
	private function putBackVerified( string $id, array $posted, WebRequest $request ): void {
		$rows = array_filter( (array)( $posted[self::EVIDENCE_ROWS] ?? [] ), 'is_array' );
		$opened = $this->editor->opened( $id, $request )?->lesson;
		$latest = $this->store->find( $id )?->lesson;
		$all = $opened && $latest ? Rows::withVerified( $rows, $opened, $latest ) : $rows;
		if ( $all !== $rows ) {
			$request->setVal( self::EVIDENCE_ROWS, $all );
			$this->failure = Refusal::of( Refusal::INVALID, 'put-back', 'citations' );
		}
	}

	/** Puts what was typed into the latest revision, and asks the gate now, while its answer can be worded well. */
	private function complete( string $id, string $submitted ): string {
		$request = $this->ui->context->getRequest();
		$user = $this->ui->context->getUser();
		$this->typed = Typed::of( PageReader::read( $submitted ) );
		foreach ( $this->typed['relations'] as $index => $relation ) {
			$this->typed['relations'][$index]['to_lesson'] = $this->editor->target( $relation['to_lesson'], $id );
		}
		$typed = Rows::withoutEmpty( $this->typed );
		if ( $this->failure && !$this->named ) {
			throw $this->failure;
		}
		$latest = $this->store->find( $id );
		if ( $latest && !$this->failure && $this->sent?->repeats( $id, $typed ) ) {
			$this->draft = $latest->lesson;
			$text = $latest->text;
		} else {
			$this->submission = $this->editor->submission( $id, $latest, $request, $this->sent );
			$this->draft = $this->submission->merge( Typed::uncleaned( $typed, $this->submission->base ) );
			$text = $this->personalEdit->prepare( $id, PageWriter::write( $this->draft ), $user );
		}
		if ( $this->failure ) {
			throw $this->failure;
		}
		$summary = '';
		if ( $text === $latest?->text ) {
			$this->sent = null;
		} else {
			$summary = trim( $request->getText( 'wpSummary' ) )
				?: $this->editor->summary( $latest?->lesson, $this->draft );
			$this->gate->judge( $id, $latest, $text, $user, $summary );
		}
		$this->checked = [ $latest->revisionId ?? 0, $summary ];
		return $text;
	}

	private function feedback(): string {
		$feedback = new Feedback( $this->ui );
		// A bad ID stops a new Lesson before it is put together.
		$draft = $this->draft
			?? ( $this->named || !$this->typed ? null : Lesson::fromArray( Rows::withoutEmpty( $this->typed ) ) );
		if ( $this->failure instanceof Conflict || !$draft ) {
			return $feedback->of( $this->failure );
		}
		$context = $this->ui->context;
		$refusal = $this->editor->withEveryFault(
			$this->failure,
			$this->submission?->stored?->lesson,
			$draft,
			$context->getUser(),
			$context->getRequest()->getText( 'wpSummary' )
		);
		return $feedback->of( $refusal, $this->submission?->settled(), Rows::positions( $this->typed, $draft ) );
	}
}
