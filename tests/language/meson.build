if not have_compiler
  subdir_done()
endif

# `./dev conformance` fetches piglit's tests and runs this on them.
executable(
  'conformance',
  files('piglit/argument.c', 'piglit/description.c', 'piglit/main.c', 'piglit/run.c'),
  dependencies: [accel_dep, math_dep],
)

foreach name : ['conversions', 'language']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: ['-frounding-math', '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels')],
    dependencies: harness_dep,
  )
  test(name, program, suite: 'language', env: test_env, timeout: 120)
endforeach

accuracy = executable(
  'math-accuracy',
  files('accuracy/functions.c', 'accuracy/main.c', 'accuracy/operands.c'),
  include_directories: source_include,
  dependencies: [accel_dep, math_dep],
)
accuracy_settings = {
  'cpu': {'ACCEL_DEVICE': 'cpu'},
  'cuda': {'ACCEL_DEVICE': 'cuda'},
  'cuda without libdevice': {'ACCEL_DEVICE': 'cuda', 'CUDA_PATH': '/nonexistent'},
}
if host_machine.cpu_family() == 'x86_64'
  accuracy_settings += {'cpu without fma': {'ACCEL_DEVICE': 'cpu', 'ACCEL_CPU_LEVEL': 'sse2'}}
endif
foreach name, setting : accuracy_settings
  test('math on ' + name, accuracy, args: '20000', suite: 'language', env: test_env + setting, timeout: 120)
endforeach
