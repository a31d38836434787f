<?php

declare( strict_types = 1 );

namespace S3ResearchMemory\Tests;

use MediaWiki\Api\ApiMain;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Registration\ExtensionRegistry;
use ReflectionClass;
use ReflectionMethod;
use ReflectionParameter;
use ReflectionProperty;
use Wikimedia\ParamValidator\ParamValidator;

/** Prints what the running wiki offers, and describes the classes that standard input names. */
final class Probe extends Maintenance {

	public function execute(): void {
		$folder = dirname( ExtensionRegistry::getInstance()->getAllThings()['S3ResearchMemory']['path'] );
		// Without Page Forms, an empty parent is enough to describe the class that extends its input.
		if ( !class_exists( 'PFFormInput' ) ) {
			class_alias( ( new class {
			} )::class, 'PFFormInput' );
		}
		$classes = array_filter(
			json_decode( stream_get_contents( STDIN ) ),
			static fn ( $name ) => class_exists( $name ) || interface_exists( $name )
		);
		$this->output( json_encode( [
			'classes' => array_map( $this->describeClass( ... ), array_combine( $classes, $classes ) ),
			'services' => $this->services(),
			'names' => $this->names( json_decode( file_get_contents( "$folder/extension.json" ), true ) ),
			'calls' => [ ...$this->scripts( $folder ), ...$this->apiModules(), ...$this->restRoutes() ],
		] ) );
	}

	private function describeClass( string $name ): array {
		$class = new ReflectionClass( $name );
		$members = [ 'is' => [ $class->name, ...array_values( class_parents( $name ) + class_implements( $name ) ) ] ];
		foreach ( $class->getReflectionConstants() as $constant ) {
			if ( $constant->isPublic() && self::isOurs( $constant->class ) ) {
				$members[$constant->name] = 'constant';
			}
		}
		foreach ( $class->getProperties( ReflectionProperty::IS_PUBLIC ) as $property ) {
			if ( self::isOurs( $property->class ) ) {
				$members["\$$property->name"] = 'attribute';
			}
		}
		if ( $class->isInstantiable() && !$class->getParentClass() && !$class->getConstructor() ) {
			$members['__construct'] = 'method()';
		}
		foreach ( $class->getMethods( ReflectionMethod::IS_PUBLIC ) as $method ) {
			if ( self::isOurs( $method->class ) ) {
				$kind = $method->isAbstract() ? 'abstract' : ( $method->isStatic() ? 'static' : 'method' );
				$parameters = implode( ', ', array_map( self::parameter( ... ), $method->getParameters() ) );
				$members[$method->name] = rtrim( "$kind($parameters) {$method->getReturnType()}" );
			}
		}
		return $members;
	}

	private static function parameter( ReflectionParameter $parameter ): string {
		$marks = ( $parameter->isPassedByReference() ? '&' : '' ) . ( $parameter->isVariadic() ? '...' : '' );
		return ltrim( "{$parameter->getType()} $marks\$$parameter->name" ) . ( $parameter->isOptional() ? '=' : '' );
	}

	private static function isOurs( string $name ): bool {
		return (bool)preg_match( '/^(S3ResearchMemory|S3RM)/i', $name );
	}

	private function services(): array {
		$services = $this->getServiceContainer();
		$names = array_filter( $services->getServiceNames(), self::isOurs( ... ) );
		return array_map( static fn ( $name ) => $services->get( $name )::class, array_combine( $names, $names ) );
	}

	private function names( array $manifest ): array {
		$services = $this->getServiceContainer();
		$pages = $services->getSpecialPageFactory();
		$addresses = array_merge( ...array_values( array_intersect_key(
			$services->getContentLanguage()->getSpecialPageAliases(), $manifest['SpecialPages']
		) ) );
		$parserFunctions = $services->getParserFactory()->create()->getFunctionHooks();
		return [
			'special pages' => array_values( array_filter( $addresses, $pages->getPage( ... ) ) ),
			'parser functions' => array_values( preg_grep( '/^lesson/', $parserFunctions ) ),
			'namespaces' => array_map( static fn ( $each ) => "$each[id] $each[name]", $manifest['namespaces'] ),
			'wiki settings' => array_keys( $manifest['config'] ),
			'rights' => $manifest['AvailableRights'],
			'jobs' => array_keys( $manifest['JobClasses'] ),
			'resource modules' => array_keys( $manifest['ResourceModules'] ),
		];
	}

	/** Like the two below, gives for each parameter whether it is required. */
	private function scripts( string $folder ): iterable {
		foreach ( glob( "$folder/maintenance/*.php" ) as $file ) {
			$parameters = ( new ( require $file )() )->getParameters();
			$required = [];
			foreach ( $parameters->getFieldReference( 'mOptDefs' ) as $name => $option ) {
				if ( !$this->getParameters()->supportsOption( $name ) ) {
					$required["--$name" . ( $option['withArg'] ? '=' : '' )] = $option['require'];
				}
			}
			foreach ( $parameters->getFieldReference( 'mArgDefs' ) as $index => $argument ) {
				$required["argument $index"] = $argument['require'];
			}
			yield 'maintenance ' . basename( $file, '.php' ) => (object)$required;
		}
	}

	private function apiModules(): iterable {
		$modules = ( new ApiMain() )->getModuleManager();
		foreach ( array_filter( $modules->getNames(), self::isOurs( ... ) ) as $name ) {
			yield "api.php $name" => self::required( $modules->getModule( $name )->getFinalParams() );
		}
	}

	private function restRoutes(): iterable {
		foreach ( ExtensionRegistry::getInstance()->getAttribute( 'RestRoutes' ) as $route ) {
			if ( self::isOurs( ltrim( $route['path'], '/' ) ) ) {
				$handler = $this->getServiceContainer()->getObjectFactory()->createObject( $route );
				foreach ( (array)( $route['method'] ?? 'GET' ) as $method ) {
					yield "rest.php $method $route[path]" => self::required( $handler->getParamSettings() );
				}
			}
		}
	}

	private static function required( array $settings ): object {
		$isRequired = static fn ( $each ) => $each[ParamValidator::PARAM_REQUIRED] ?? false;
		return (object)array_map( $isRequired, $settings );
	}
}

return Probe::class;
