<?php

declare( strict_types = 1 );

use MediaWiki\Api\ApiMain;
use MediaWiki\Maintenance\Maintenance;
use MediaWiki\Registration\ExtensionRegistry;
use MediaWiki\Request\FauxRequest;

/** Prints every way into the wiki that it has registered. */
final class Registry extends Maintenance {

	public function execute(): void {
		$services = $this->getServiceContainer();
		$actions = ( new ReflectionClass( $services->getActionFactory() ) )->getConstant( 'CORE_ACTIONS' );
		$modules = ( new ApiMain( new FauxRequest() ) )->getModuleManager();
		$queries = $modules->getModule( 'query' )->getModuleManager();
		$this->output( json_encode( [
			'special_pages' => $services->getSpecialPageFactory()->getNames(),
			'actions' => array_keys( $actions + $this->getConfig()->get( 'Actions' ) ),
			'api' => self::described( $modules, [ 'action' ] ),
			'queries' => self::described( $queries, [ 'prop', 'list', 'meta' ] ),
			'routes' => $this->routes(),
			'scripts' => $services->getResourceLoader()->getModuleNames(),
		] ) . "\n" );
	}

	private static function described( object $manager, array $groups ): array {
		$all = [];
		foreach ( $groups as $group ) {
			foreach ( $manager->getNames( $group ) as $name ) {
				$module = $manager->getModule( $name );
				$all[] = [
					'name' => $name,
					'group' => $group,
					'prefix' => $module->getModulePrefix(),
					'parameters' => array_keys( $module->getFinalParams() ),
					'posted' => $module->mustBePosted(),
				];
			}
		}
		return $all;
	}

	private function routes(): array {
		$routes = ExtensionRegistry::getInstance()->getAttribute( 'RestRoutes' );
		$files = $this->getConfig()->get( 'RestAPIAdditionalRouteFiles' );
		foreach ( [ 'includes/Rest/coreRoutes.json', ...$files ] as $file ) {
			$listed = json_decode( file_get_contents( $file[0] === '/' ? $file : MW_INSTALL_PATH . "/$file" ), true );
			foreach ( $listed['paths'] ?? [] as $path => $methods ) {
				$routes[] = [ 'path' => "/{$listed['moduleId']}$path", 'method' => array_key_first( $methods ) ];
			}
			array_push( $routes, ...( array_is_list( $listed ) ? $listed : [] ) );
		}
		return array_map( static fn ( array $route ) => [
			'path' => $route['path'], 'method' => strtoupper( ( (array)( $route['method'] ?? 'GET' ) )[0] ),
		], $routes );
	}
}

return Registry::class;
