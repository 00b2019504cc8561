# OpenCL C that becomes bitcode now, to be linked into the programs that call it.
device_flags = [
  '-x', 'cl', '-cl-std=CL1.2', '-cl-no-stdinc', '--target=nvptx64-nvidia-cuda', '-nogpulib',
  '--cuda-path=/nonexistent', '-O2', '-ffp-contract=off', '-fno-strict-aliasing',
  '-cl-fp32-correctly-rounded-divide-sqrt', '-fomit-frame-pointer', '-Wall', '-Werror',
  '-I' + meson.current_source_dir(), '-emit-llvm', '-c',
]
device_libraries = []
foreach name, source : {'opencl.bc': 'opencl/builtins.cl', 'math.bc': 'math/cpu.cl'}
  device_libraries += custom_target(
    input: source,
    output: name,
    depfile: name + '.d',
    command: [clang, device_flags, '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
    install: true,
    install_dir: private_dir / 'device',
  )
endforeach

cuda_headers = custom_target(
  output: 'cuda',
  depfile: 'cuda.d',
  command: [find_program('stage_cuda.py'), '@OUTPUT@', '@DEPFILE@'],
  install: true,
  install_dir: private_dir / 'device',
)
