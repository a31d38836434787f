<?php

declare( strict_types = 1 );

namespace S3ResearchMemory;

/** Keeps a class that has moved reachable under its released name. */
final class Aliases {

	/** Old class => new class. */
	private const MOVED = [
		Api\LessonLock::class => Gate\LessonLock::class,
		Api\OperationRunner::class => Gate\OperationRunner::class,
		Forms\Conflict::class => Ui\Conflict::class,
		Forms\Editor::class => Ui\Editor::class,
		Forms\Feedback::class => Ui\Feedback::class,
		Forms\Fields::class => Ui\Fields::class,
		Forms\Submission::class => Ui\Submission::class,
		Forms\Typed::class => Ui\Typed::class,
		Search\Catalog::class => Storage\Catalog::class,
		Sources\DownloadHandler::class => Api\DownloadHandler::class,
		Sources\EvidenceHandler::class => Api\EvidenceHandler::class,
		Storage\OperatorImport::class => Gate\OperatorImport::class,
		Storage\PageSaver::class => Gate\PageSaver::class,
		Storage\StoredLesson::class => Model\StoredLesson::class,
		View\Neighbour::class => Model\Neighbour::class,
		View\Prose::class => Ui\Prose::class,
		View\ReceiptList::class => Ui\ReceiptList::class,
		View\Ui::class => Ui\Ui::class,
	];

	/**
	 * Needs no other autoloader, so a settings file may call it. A later call also covers the classes
	 * that were loaded with `require` in between.
	 *
	 * @param array<string,string> $moved
	 */
	public static function register( array $moved = self::MOVED ): void {
		// PHP does not autoload for a type hint or `instanceof`, so the old name must exist as soon as
		// the new one does. This loader therefore comes first, and loads the new names too.
		spl_autoload_register( static function ( string $class ) use ( $moved ): void {
			$new = $moved[$class] ?? $class;
			if ( in_array( $new, $moved, true ) ) {
				require_once __DIR__ . strtr( substr( $new, strlen( __NAMESPACE__ ) ), '\\', '/' ) . '.php';
				self::nameLoaded( array_intersect( $moved, [ $new ] ) );
			}
		}, prepend: true );
		self::nameLoaded( $moved );
	}

	private static function nameLoaded( array $moved ): void {
		foreach ( $moved as $old => $new ) {
			if ( self::isLoaded( $new ) && !self::isLoaded( $old ) ) {
				class_alias( $new, $old );
			}
		}
	}

	private static function isLoaded( string $name ): bool {
		return class_exists( $name, false ) || interface_exists( $name, false );
	}
}
