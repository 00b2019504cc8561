if get_option('examples').disabled()
  subdir_done()
endif

# The drivers that yardstick.py loads.
shared_module('driver_accel', 'drivers/driver_accel.c', name_prefix: '', dependencies: accel_dep)
bench_opencl_dep = dependency('OpenCL', required: get_option('opencl'))
if bench_opencl_dep.found()
  shared_module(
    'driver_opencl',
    'drivers/driver_opencl.c',
    name_prefix: '',
    dependencies: bench_opencl_dep,
  )
endif

overhead_main = files('overhead/main.c')
executable(
  'overhead_accel',
  overhead_main,
  'overhead/on_accel.c',
  include_directories: source_include,
  dependencies: accel_dep,
)
if bench_opencl_dep.found()
  executable(
    'overhead_opencl',
    overhead_main,
    'overhead/on_opencl.c',
    include_directories: source_include,
    dependencies: bench_opencl_dep,
  )
endif
if not get_option('cuda').disabled()
  executable(
    'overhead_cuda',
    overhead_main,
    'overhead/on_cuda.c',
    include_directories: source_include,
    dependencies: dependency('dl'),
  )
endif

subdir('amg')
subdir('libraries')
subdir('twins')

if mpi_dep.found()
  executable(
    'remote_device',
    'remote/main.c',
    include_directories: source_include,
    dependencies: accel_mpi_dep,
  )
endif
