import js from '@eslint/js';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  js.configs.recommended,
  {
    rules: {
      // The TypeScript checker finds unknown names, and it knows the browser's.
      'no-undef': 'off',
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'max-lines-per-function': ['error', 60],
      'no-restricted-properties': ['error', ...markup.map(property => ({property, message: 'Text must stay text.'}))],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
