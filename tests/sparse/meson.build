matrix_market_test = executable(
  'matrix_market_test',
  'matrix_market_test.c',
  'fuzz.c',
  dependencies: [cmocka_dep, sparse_dep],
)
test('matrix-market', matrix_market_test, suite: ['project', 'runtime'])
