opencl_dep = dependency('OpenCL', required: get_option('opencl'))
if not opencl_dep.found()
  subdir_done()
endif

backend_opencl = shared_module(
  'backend_opencl',
  'closure.c',
  'compile.c',
  'device.c',
  'error.c',
  'launch.c',
  'lexer.c',
  'memory.c',
  'observers.c',
  'program.c',
  'signature.c',
  'stream.c',
  'transfer.c',
  'types.c',
  name_prefix: '',
  include_directories: public_include,
  dependencies: [common_dep, opencl_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_dir,
)
