sparse_dep = declare_dependency(
  link_with: static_library('example-sparse', 'sparse/matrix_market.c'),
  include_directories: '.',
)

png_dep = dependency('libpng', required: get_option('examples'))
if not png_dep.found()
  subdir_done()
endif

example_harness = static_library(
  'example-harness',
  'harness/harness.c',
  'harness/options.c',
  'harness/picture.c',
  'harness/problem.c',
  'harness/random.c',
  'harness/report.c',
  c_args: '-DEXAMPLES_FOLDER="@0@/"'.format(meson.current_source_dir()),
  dependencies: [accel_dep, json_dep, math_dep, png_dep, dependency('dl')],
)

executable('first_program', 'first_program.c', dependencies: accel_dep)

foreach name : ['mandelbrot']
  executable(
    name,
    name + '.c',
    # A host reference must round each operation, as its kernel does.
    c_args: '-ffp-contract=off',
    link_with: example_harness,
    dependencies: [accel_dep, math_dep],
  )
endforeach

# These solve one problem in several ways, and bench/libraries has rivals for them.
foreach name : ['atax', 'bicg', 'dgemm', 'histogram', 'reduce', 'scan', 'spmv', 'stream', 'transpose']
  executable(
    name,
    name + '.c',
    name in ['atax', 'bicg'] ? 'matvec.c' : [],
    link_with: example_harness,
    dependencies: [accel_dep, math_dep, sparse_dep],
  )
endforeach
