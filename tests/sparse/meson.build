if is_variable('sparse_dep')
  test(
    'matrix-market',
    executable('matrix_market_test', 'matrix_market_test.c', 'fuzz.c', dependencies: [cmocka_dep, sparse_dep]),
    suite: 'project',
  )
endif
