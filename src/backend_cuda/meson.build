if get_option('cuda').disabled()
  subdir_done()
endif

backend_cuda = shared_module(
  'backend_cuda',
  'device.c',
  'driver.c',
  'foreign.c',
  'function.c',
  'gate.c',
  'graph.c',
  'inspect.c',
  'launch.c',
  'loader.c',
  'memory.c',
  'nvrtc.c',
  'plan.c',
  'staging.c',
  'stream.c',
  'transfer.c',
  'tuner.c',
  name_prefix: '',
  include_directories: public_include,
  dependencies: [common_dep, dependency('dl'), threads_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_dir,
)
