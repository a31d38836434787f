import js from '@eslint/js';
import globals from 'globals';

export default [
	js.configs.recommended,
	{
		languageOptions: {
			// The newest syntax that the ResourceLoader of MediaWiki 1.43 supports.
			ecmaVersion: 2016,
			sourceType: 'commonjs',
			globals: { ...globals.browser, $: 'readonly', mw: 'readonly' }
		},
		rules: {
			curly: 'error',
			eqeqeq: 'error',
			'no-eval': 'error',
			'no-implied-eval': 'error',
			'no-shadow': 'error',
			'no-var': 'error',
			'prefer-const': 'error',
			'no-restricted-properties': [
				'error',
				...[ 'html', 'innerHTML', 'outerHTML', 'insertAdjacentHTML' ].map(
					( property ) => ( { property, message: 'Text from users must stay text.' } )
				)
			]
		}
	}
];
