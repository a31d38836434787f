<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Forms;

use ErrorPageError;
use MediaWiki\Html\Html;
use MediaWiki\HTMLForm\HTMLForm;
use MediaWiki\Permissions\PermissionStatus;
use MediaWiki\SpecialPage\SpecialPage;
use MediaWiki\Status\Status;
use MediaWiki\Title\Title;
use S3ResearchMemory\Gate\PageSaver;
use S3ResearchMemory\Model\Lesson;
use S3ResearchMemory\Model\LessonId;
use S3ResearchMemory\Model\Refusal;
use S3ResearchMemory\Model\StoredLesson;
use S3ResearchMemory\PageForms\LessonForm;
use S3ResearchMemory\Sources\SourceStore;
use S3ResearchMemory\Storage\LessonStore;
use S3ResearchMemory\Ui\Conflict;
use S3ResearchMemory\Ui\Editor;
use S3ResearchMemory\Ui\Feedback;
use S3ResearchMemory\Ui\Fields;
use S3ResearchMemory\Ui\ReceiptList;
use S3ResearchMemory\Ui\SentForm;
use S3ResearchMemory\Ui\Submission;
use S3ResearchMemory\Ui\Ui;

/** The built-in form. Where Page Forms is installed, the whole Lesson is edited there instead. */
final class SpecialEditLesson extends SpecialPage {

	/** The small forms, and the section of the Lesson's page that each returns to. */
	private const SECTIONS = [
		'evidence' => '#s3rm-evidence', 'verification' => '#s3rm-evidence', 'relation' => '#s3rm-relation',
	];

	private Ui $ui;
	private string $id;
	private ?StoredLesson $opened;
	/** The kept file that a verification is about. */
	private ?string $keptFile = null;
	/** Whether the form is about a Lesson that has, or had, a page. */
	private bool $existing;
	private ?Submission $submission = null;
	/** What the submitted form would save. */
	private ?Lesson $draft = null;

	public function __construct(
		private readonly Editor $editor,
		private readonly LessonStore $store,
		private readonly PageSaver $saver,
		private readonly ?SourceStore $sources = null
	) {
		parent::__construct( 'EditLesson' );
	}

	/** @inheritDoc */
	public function execute( $subPage ): void {
		$this->setHeaders();
		$request = $this->getRequest();
		$this->ui = new Ui( $this->getContext() );
		$this->id = LessonId::fromInput( $subPage ?? '' );
		// An undo starts from the revision to undo, so that saving it meets the edits made since.
		$this->opened = $this->revisionNamedBy( 'undo' ) ?? $this->editor->opened( $this->id, $request );
		$this->existing = $this->opened || $request->getInt( Submission::BASE_FIELD );
		// A submitted form is always shown again, whatever has happened since: it holds someone's work.
		if ( !$request->wasPosted() && $this->sendElsewhere() ) {
			return;
		}
		$part = $this->part();
		$out = $this->getOutput();
		$out->setPageTitleMsg( $this->msg( "s3rm-{$part->heading()}" ) );
		$out->addModuleStyles( Ui::STYLES );
		Fields::addScripts( $out );
		$this->showForm( $part );
	}

	/** @inheritDoc */
	public function doesWrites(): bool {
		return true;
	}

	/** @inheritDoc */
	protected function getGroupName(): string {
		return 'pagetools';
	}

	private function sendElsewhere(): bool {
		if ( !$this->getAuthority()->isAllowed( 'edit' ) ) {
			$this->requireLogin();
		}
		$this->checkReadOnly();
		$status = PermissionStatus::newEmpty();
		if ( !$this->getAuthority()->definitelyCan( 'edit', $this->page( $this->id ?: 'new' ), $status ) ) {
			$status->throwErrorPageError();
		}
		$url = match ( true ) {
			(bool)$this->opened?->fault => Ui::lessonUrl( $this->id, [ 'action' => 'edit' ] ),
			!$this->getRequest()->getCheck( 'part' ) && LessonForm::isInstalled()
				=> LessonForm::url( $this->id, $this->existing, $this->getRequest()->getValues( 'uselang' ) ),
			default => '',
		};
		$this->getOutput()->redirect( $url );
		return $url !== '';
	}

	private function part(): Part {
		$request = $this->getRequest();
		$lesson = ( $this->revisionNamedBy( 'undoafter' ) ?? $this->opened )?->lesson;
		$name = $request->getText( 'part' );
		if ( !isset( self::SECTIONS[$name] ) ) {
			return new CorePart( $lesson ?? ( $this->existing ? Lesson::fromArray( [] ) : null ), $this->id );
		}
		$key = $request->getText( 'entry' );
		$entry = $name === 'relation'
			? $lesson?->relation( ...array_pad( explode( ' ', $key, 2 ), 2, '' ) )
			: $lesson?->evidence( $key );
		$missing = !$lesson || ( !$entry && ( $key !== '' || $name === 'verification' ) );
		if ( $missing && !( $request->wasPosted() && $this->existing && !$lesson ) ) {
			throw new ErrorPageError( 'editlesson', 's3rm-no-such-entry' );
		}
		// A link may fill in the form, as the page of an uploaded source does.
		$preset = array_filter( $request->getQueryValuesOnly(), 'is_string' );
		if ( $name !== 'verification' ) {
			return new EntryPart( $name, $entry, $preset );
		}
		$file = $this->sources?->cited( $entry['url'] ?? '' );
		$hash = $this->sources?->sha256( $file );
		$this->keptFile = $hash === null ? null : $file->getName();
		return new VerificationPart( $entry ?? [], $preset + [ 'source_identity' => $this->keptFile ?? '' ], $hash );
	}

	private function revisionNamedBy( string $parameter ): ?StoredLesson {
		$request = $this->getRequest();
		return $request->getText( 'part' ) === 'undo' && !$request->wasPosted()
			? $this->store->version( $this->id, $request->getInt( $parameter ) )
			: null;
	}

	private function showForm( Part $part ): void {
		$feedback = new Feedback( $this->ui );
		$fields = $part->fields( new Fields( $this->ui ) );
		if ( $this->existing && $part instanceof CorePart ) {
			$fields['summary'] = [ 'type' => 'text', 'label-message' => 's3rm-field-summary', 'maxlength' => 300,
				'section' => 'history', 'cssclass' => 's3rm-input s3rm-input-summary' ];
		}
		$base = $this->opened->revisionId ?? $this->getRequest()->getInt( Submission::BASE_FIELD );
		$query = array_diff_key( $this->getRequest()->getQueryValuesOnly(), [ 'title' => true ] );
		$overwrites = $this->existing && ( $part instanceof CorePart || isset( $fields['remove'] ) );
		$form = HTMLForm::factory( 'div', $fields, $this->getContext(), 's3rm-form' );
		$form->setId( 's3rm-form' )
			->setAction( Ui::formUrl( $this->id, $query ) )
			->addHiddenField( Submission::BASE_FIELD, $base )
			->addHiddenField( SentForm::FIELD, SentForm::nameIn( $this->getRequest() ) )
			// After Back, a browser would put old text into a form that says it starts from the latest revision.
			->setAutocomplete( $overwrites ? 'off' : false )
			->setSubmitTextMsg( 's3rm-save' )->setSubmitID( 'wpSave' )->setSubmitTooltip( 'save' )
			->addHeaderHtml( $feedback->publicNotice() )->addFooterHtml( $this->afterFields( $part ) )
			->prepareForm();
		if ( $this->getRequest()->wasPosted() ) {
			// HTMLForm's own checks are skipped: they would be one more round of refusals.
			$result = $this->getUser()->matchEditToken( $this->getRequest()->getVal( 'wpEditToken' ) )
				? $this->submit( $part, $form->mFieldData )
				: $feedback->box( $this->ui->element( 'p', [], 'problem-session' ) );
			if ( $result === true ) {
				return;
			}
			$form->addHeaderHtml( $result );
		}
		$html = $this->subject( $part ) . $form->getHTML( false );
		$this->getOutput()->addHTML( Html::rawElement( 'div', [ 'class' => 's3rm s3rm-form' ], $html ) );
	}

	/** Which Lesson this is, and for a verification what it would vouch for. */
	private function subject( Part $part ): string {
		$lesson = $this->opened?->lesson;
		if ( !$lesson ) {
			return '';
		}
		$this->getSkin()->setRelevantTitle( $this->page( $this->id ) );
		$html = Html::rawElement( 'p', [], '← ' . Ui::lessonLink( $this->id, $lesson->fields['title'] ) );
		if ( $this->getRequest()->getText( 'part' ) === 'undo' ) {
			$html .= $this->ui->element( 'p', [ 'class' => 's3rm-banner' ], 'undo-clash' );
		}
		if ( $part instanceof VerificationPart ) {
			$html .= $this->ui->definitions( $part->subject( $lesson ), 's3rm-card' );
		}
		if ( $this->keptFile !== null ) {
			$link = [ 'href' => Ui::sourceUrl( $this->keptFile ), 'target' => '_blank' ];
			$html .= Html::rawElement( 'p', [], $this->ui->element( 'a', $link, 'open-kept', $this->keptFile ) );
		}
		return $html;
	}

	private function afterFields( Part $part ): string {
		$lesson = $this->opened?->lesson;
		return $lesson && $part instanceof CorePart
			? $this->ui->element( 'p', [ 'class' => 's3rm-quiet' ], 'entries-kept' )
				. ( new ReceiptList( $this->ui, $lesson ) )->all()
			: '';
	}

	/** @return true|string HTML that says why nothing was saved */
	private function submit( Part $part, array $values ): bool|string {
		$feedback = new Feedback( $this->ui );
		if ( isset( $values['to_lesson'] ) ) {
			$values['to_lesson'] = $this->editor->target( $values['to_lesson'], $this->id );
		}
		try {
			$sent = $this->editor->receive( $this->getRequest(), $this->getUser() );
			$id = $this->existing ? $this->id : $this->editor->idToCreate( $values, $sent );
			$status = PermissionStatus::newEmpty();
			if ( !$this->getAuthority()->authorizeWrite( 'edit', $this->page( $id ), $status ) ) {
				return $feedback->box( $this->getUser()->isRegistered()
					? Status::wrap( $status )->getMessage()->setContext( $this->getContext() )->parseAsBlock()
					: $this->ui->element( 'p', [], 'problem-session' ) );
			}
			if ( !$sent->repeats( $id, $values ) ) {
				$this->save( $id, $part, $values, $sent );
			}
		} catch ( Conflict $conflict ) {
			return $feedback->of( $conflict );
		} catch ( Refusal $refusal ) {
			return $feedback->of( $this->withEveryFault( $refusal, $part, $values ), $this->submission?->settled() );
		}
		$this->getOutput()->redirect( Ui::lessonUrl( $id, $this->getRequest()->getValues( 'uselang' ) )
			. ( self::SECTIONS[$this->getRequest()->getText( 'part' )] ?? '' ) );
		return true;
	}

	private function save( string $id, Part $part, array $values, SentForm $sent ): void {
		$updater = $this->saver->begin( $id, $this->getUser() );
		$parent = $updater->grabParentRevision();
		$latest = $parent ? $this->store->at( $parent ) : null;
		$this->submission = $this->editor->submission( $id, $latest, $this->getRequest(), $sent );
		$lesson = $this->draft = $part->apply( $this->submission, $values );
		if ( !$latest?->lesson->equals( $lesson ) ) {
			$summary = trim( $values['summary'] ?? '' ) ?: $this->editor->summary( $latest?->lesson, $lesson );
			$sent->remember( $this->saver->finish( $updater, $lesson, $summary ), $values, $this->submission );
		}
	}

	private function withEveryFault( Refusal $refusal, Part $part, array $values ): Refusal {
		// A bad ID stops a new Lesson before it is put together.
		$draft = $this->draft ?? ( $this->existing ? null : $part->apply( Submission::ofNewLesson(), $values ) );
		$old = $this->submission?->stored?->lesson;
		return $draft
			? $this->editor->withEveryFault( $refusal, $old, $draft, $this->getUser(), $values['summary'] ?? '' )
			: $refusal;
	}

	private function page( string $id ): Title {
		return Title::makeTitle( NS_LESSON, $id );
	}
}
