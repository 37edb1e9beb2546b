root: true
extends: eslint:recommended
parserOptions: {ecmaVersion: 2020}
env: {es6: true, node: true}
rules: {curly: error, eqeqeq: error, no-var: error, prefer-const: error, max-len: [error, 140]}
overrides:
  - files: server/http/page/*.js
    parserOptions: {sourceType: module}
    env: {browser: true, node: false}
    globals: {L: readonly}
    rules:
      # Players' text must never be read as markup.
      no-restricted-properties: [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
