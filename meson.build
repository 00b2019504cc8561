project(
  'accel',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'werror=true',
    'buildtype=debugoptimized',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wmissing-prototypes', language: 'c')

public_include = include_directories('include')
source_include = include_directories('src')
threads_dep = dependency('threads')
math_dep = cc.find_library('m')

# Back ends, the compiler and its data are installed here, beside the library.
private_dir = get_option('libdir') / 'accel'

subdir('packaging')
subdir('src/common')
subdir('src/core')
subdir('src/compiler')
subdir('src/backend_cpu')
subdir('src/backend_check')
subdir('src/backend_cuda')
subdir('src/backend_opencl')
subdir('src/backend_mpi')
subdir('src/cli')

# A project that only uses libaccel has no need of these.
if meson.is_subproject()
  subdir_done()
endif
subdir('examples')
subdir('bench')
subdir('tests')
