if not have_compiler
  subdir_done()
endif

# Never unloaded, for the same reason as the cpu back end, whose queues and fibers it runs on.
backend_check = shared_module(
  'backend_check',
  'accesses.c',
  'backend.c',
  'block.c',
  'findings.c',
  'footprint.c',
  'launch.c',
  'meetings.c',
  'objects.c',
  'order.c',
  'races.c',
  'report.c',
  'transfer.c',
  name_prefix: '',
  include_directories: public_include,
  dependencies: [common_dep, threads_dep],
  link_with: cpu_library,
  link_args: '-Wl,-z,nodelete',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_dir,
)
