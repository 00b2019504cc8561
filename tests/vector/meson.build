if not have_compiler
  subdir_done()
endif

test(
  'vector techniques',
  executable(
    'techniques-test',
    'techniques_test.c',
    c_args: '-DKERNEL_DIRECTORY="@0@"'.format(meson.current_source_dir()),
    dependencies: [compiler_driver_dep, cmocka_dep],
  ),
  depends: compiler_program,
  suite: 'vector',
  timeout: 300,
)
