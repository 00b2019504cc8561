mpi_dep = dependency('ompi-c', required: get_option('mpi'), include_type: 'system')
if not mpi_dep.found()
  subdir_done()
endif
mpirun = find_program('mpirun.openmpi', 'mpirun')

accel_mpi_lib = shared_library(
  'accel_mpi',
  '../backend_cpu/host.c',
  'client/bundle.c',
  'client/device.c',
  'client/program.c',
  'client/stream.c',
  'client/transfer.c',
  'local.c',
  'pieces.c',
  'server/execute.c',
  'server/listen.c',
  'server/mirror.c',
  'server/program.c',
  'server/signal.c',
  'server/transfer.c',
  'session.c',
  'wire.c',
  dependencies: [accel_dep, common_dep, mpi_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)
accel_mpi_dep = declare_dependency(link_with: accel_mpi_lib, dependencies: [accel_dep, mpi_dep])
meson.override_dependency('accel-mpi', accel_mpi_dep)
install_headers('../../include/accel_mpi.h')

import('pkgconfig').generate(
  accel_mpi_lib,
  name: 'accel-mpi',
  description: 'libaccel for programs that use MPI themselves',
  requires: ['accel', 'ompi-c'],
  libraries: '-Wl,-rpath,${rundir}',
  variables: {'rundir': '${libdir}'},
  uninstalled_variables: {'rundir': meson.current_build_dir()},
)

backend_mpi = shared_module(
  'backend_mpi',
  'module.c',
  name_prefix: '',
  include_directories: [public_include, source_include],
  gnu_symbol_visibility: 'hidden',
  build_rpath: meson.current_build_dir(),
  install: true,
  install_dir: private_dir,
  install_rpath: '$ORIGIN/..',
)

accel_serve = executable(
  'accel-serve',
  'server/main.c',
  include_directories: [public_include, source_include],
  link_with: accel_mpi_lib,
  install: true,
  install_dir: private_dir,
  install_rpath: '$ORIGIN/..',
)
