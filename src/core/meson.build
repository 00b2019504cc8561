runtime_sources = files(
  'arguments.c',
  'buffer.c',
  'callback.c',
  'device.c',
  'error.c',
  'event.c',
  'graph.c',
  'handle.c',
  'kernel.c',
  'mapping.c',
  'pinned.c',
  'pool.c',
  'program.c',
  'range.c',
  'rect.c',
  'registry.c',
  'retire.c',
  'source.c',
  'stream.c',
  'trace_file.c',
  'trace_stream.c',
  'trace_thread.c',
  'transfer.c',
  'transfer_across.c',
  'tune.c',
  'tune_trial.c',
)

compiled_sources = files(
  'bundle.c',
  'bundle_format.c',
  'cache.c',
  'cache_upkeep.c',
  'compile.c',
  'compile_process.c',
  'compiled.c',
  'compiled_binary.c',
  'compiled_module.c',
  'specialize.c',
  'specialize_thread.c',
  'variant.c',
)

accel_lib = shared_library(
  'accel',
  runtime_sources + compiled_sources,
  c_args: '-DACCEL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: public_include,
  dependencies: [common_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  # Its threads and its back ends outlive a dlclose.
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
accel_dep = declare_dependency(link_with: accel_lib, include_directories: public_include)
meson.override_dependency('accel', accel_dep)

install_headers(
  '../../include/accel.h',
  '../../include/accel_args.h',
  '../../include/accel_backend.h',
  '../../include/accel_firmware.h',
)

# The library looks in accel/ beside itself. In the build tree, that is a folder of links.
build_private_dir = meson.current_build_dir() / 'accel'
run_command('mkdir', '-p', build_private_dir, check: true)
foreach part : [
  'compiler/accel-compiler',
  'backend_check/backend_check.so',
  'backend_cpu/backend_cpu.so',
  'backend_cuda/backend_cuda.so',
  'backend_mpi/accel-serve',
  'backend_mpi/backend_mpi.so',
  'backend_opencl/backend_opencl.so',
]
  run_command('ln', '-sf', '../..' / part, build_private_dir, check: true)
endforeach

# The run path lets a program start wherever the library is, installed or not.
import('pkgconfig').generate(
  accel_lib,
  description: 'Runs OpenCL C and CUDA C++ kernels on a GPU or the CPU',
  libraries: '-Wl,-rpath,${rundir}',
  variables: {'rundir': '${libdir}'},
  uninstalled_variables: {'rundir': meson.current_build_dir()},
)
