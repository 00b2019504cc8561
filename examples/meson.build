sparse_dep = declare_dependency(
  link_with: static_library('example-sparse', 'sparse/matrix_market.c'),
  include_directories: '.',
)

png_dep = dependency('libpng', required: get_option('examples'))
if not png_dep.found()
  subdir_done()
endif

examples_folder = '-DEXAMPLES_FOLDER="@0@/"'.format(meson.current_source_dir())

# The part that does not call libaccel, which the native twins in bench/ use too.
example_support_dep = declare_dependency(
  link_with: static_library(
    'example-support',
    'fractal/grid.c',
    'harness/allocate.c',
    'harness/options.c',
    'harness/random.c',
    'harness/report.c',
    'sparse/grid.c',
    # The Mandelbrot reference must round each operation, as its kernel does.
    c_args: '-ffp-contract=off',
    include_directories: public_include,
    dependencies: [json_dep, math_dep],
  ),
  include_directories: ['.', public_include],
  dependencies: math_dep,
)

example_harness = static_library(
  'example-harness',
  'harness/harness.c',
  'harness/picture.c',
  'harness/problem.c',
  c_args: examples_folder,
  include_directories: source_include,
  dependencies: [accel_dep, example_support_dep, png_dep, dependency('dl')],
)

executable('first_program', 'first_program.c', dependencies: accel_dep)

foreach name : ['hello', 'mandelbrot', 'matrix_math', 'partition', 'patterns', 'peak', 'stencil']
  executable(
    name,
    name + '.c',
    link_with: example_harness,
    dependencies: [accel_dep, math_dep, threads_dep],
  )
endforeach

sdl_dep = dependency('sdl2', version: '>=2.0.22', required: false, include_type: 'system')
executable(
  'nbody',
  'nbody.c',
  'galaxy/galaxy.c',
  sdl_dep.found() ? 'galaxy/window.c' : 'galaxy/no_window.c',
  link_with: example_harness,
  dependencies: [accel_dep, math_dep, sdl_dep],
)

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

subdir('amg')
