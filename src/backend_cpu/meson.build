# A library first, so that the tests can reach its parts.
cpu_library = static_library(
  'accel-cpu',
  'backend.c',
  'context.c',
  'fiber_context.c',
  'fiber_schedule.c',
  'fibers.c',
  'history.c',
  'host.c',
  'job.c',
  'launch.c',
  'memory.c',
  'module.c',
  'pool.c',
  'queue.c',
  'reduction.c',
  'services.c',
  'shape.c',
  'stream.c',
  'transfer.c',
  'warp.c',
  c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  include_directories: public_include,
  dependencies: [common_dep, threads_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# With no compiler the device could run nothing, yet it would be the default one.
if not have_compiler
  subdir_done()
endif

# Never unloaded, because a thread that has run kernels frees its workspace when it ends.
backend_cpu = shared_module(
  'backend_cpu',
  'entry.c',
  name_prefix: '',
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  link_whole: cpu_library,
  link_args: '-Wl,-z,nodelete',
  install: true,
  install_dir: private_dir,
)
