if not have_compiler
  subdir_done()
endif

compiler_driver = static_library(
  'compiler-driver',
  'driver.c',
  c_args: '-DCOMPILER_PROGRAM="@0@"'.format(compiler_program.full_path()),
  dependencies: common_dep,
)
compiler_driver_dep = declare_dependency(
  link_with: [compiler_driver, cpu_library],
  include_directories: include_directories('.'),
  dependencies: common_dep,
)

random_kernels = executable(
  'random-kernels',
  'random/compare.c',
  'random/generate.c',
  'random/grammar.c',
  'random/main.c',
  'random/reduce.c',
  dependencies: compiler_driver_dep,
)

foreach name : ['barriers', 'front', 'passes', 'protocol', 'reference']
  test(
    name,
    executable(
      name + '-test',
      name + '_test.c',
      c_args: '-DKERNEL_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'kernels'),
      dependencies: [compiler_driver_dep, cmocka_dep, threads_dep],
    ),
    depends: compiler_program,
    suite: 'compiler',
    timeout: 120,
  )
endforeach

test(
  'random kernels',
  random_kernels,
  args: ['--sample', '--jobs', '2', '0', '200'],
  depends: compiler_program,
  is_parallel: false,
  suite: 'compiler',
  timeout: 600,
)
