harness_dep = declare_dependency(
  link_with: static_library(
    'harness',
    'harness.c',
    include_directories: source_include,
    dependencies: [accel_dep, cmocka_dep],
  ),
  include_directories: [include_directories('.'), source_include],
  dependencies: [accel_dep, cmocka_dep, threads_dep, math_dep],
)

# Tests keep their kernels out of the user's own caches.
test_env = {
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
  'CUDA_CACHE_PATH': meson.project_build_root() / 'test-cache/cuda',
}

subdir('mock')

support_dep = declare_dependency(
  sources: 'support.c',
  compile_args: '-DMOCK_DIRECTORY="@0@"'.format(mock_directory),
  dependencies: harness_dep,
)

runtime_programs = {}
foreach name : [
  'arguments',
  'buffer',
  'device',
  'faults',
  'graph',
  'info',
  'initialization',
  'kernel',
  'model',
  'plugin',
  'pool',
  'range',
  'rect',
  'stream',
  'threads',
]
  program = executable(name, name + '.c', dependencies: support_dep)
  runtime_programs += {name: program}
  test(name, program, suite: 'runtime', env: test_env, depends: mock_modules, timeout: 240)
  if name in ['stream', 'threads']
    traced_env = test_env + {'ACCEL_TRACE': meson.current_build_dir() / name + '.json'}
    test(name + ', traced', program, suite: 'runtime', env: traced_env, depends: mock_modules, timeout: 240)
  endif
endforeach

test(
  'number',
  executable('number', 'number.c', dependencies: [harness_dep, common_dep]),
  suite: 'runtime',
)

strict = ['-pedantic-errors', '-Wall', '-Wextra', '-Wconversion', '-Wshadow', '-Werror']
test(
  'header as C11',
  executable('header_c', 'header.c', c_args: strict, dependencies: accel_dep),
  suite: 'runtime',
)
if add_languages('cpp', required: false, native: false)
  header_cpp = executable(
    'header_cpp',
    configure_file(input: 'header.c', output: 'header.cpp', copy: true),
    cpp_args: strict + '-std=c++17',
    dependencies: accel_dep,
  )
  test('header as C++17', header_cpp, suite: 'runtime')
endif

test(
  'library',
  find_program('library.sh'),
  args: [accel_lib, files('../../include/accel.h')],
  suite: 'runtime',
)
