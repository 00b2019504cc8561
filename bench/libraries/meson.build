# The modules that the examples' --library loads. Each is built only if its libraries are there.
library_include = include_directories('../../examples')

openblas_dep = dependency('openblas', required: false)
openmp_dep = dependency('openmp', required: false)
if openblas_dep.found() and openmp_dep.found()
  shared_module(
    'cpu',
    'cpu.c',
    name_prefix: '',
    c_args: ['-O3', cc.get_supported_arguments('-march=native')],
    include_directories: library_include,
    dependencies: [openblas_dep, openmp_dep],
  )
endif

library_nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if library_nvcc.found() and not get_option('cuda').disabled()
  toolkit_libraries = import('fs').parent(library_nvcc.full_path()) / '../lib64'
  # The experiment asks for this one, since it is of no use without a GPU to compile it for.
  custom_target(
    input: 'cuda.cu',
    output: 'cuda.so',
    depend_files: '../../examples/harness/library.h',
    command: [
      [library_nvcc, '-O2', '-std=c++17', '-arch=native', '-shared', '-Xcompiler=-fPIC'],
      ['-I', meson.project_source_root() / 'examples', '@INPUT@', '-o', '@OUTPUT@'],
      ['-lcublas', '-lcusparse', '-Xlinker=-rpath,' + toolkit_libraries],
    ],
    build_by_default: false,
  )
endif
