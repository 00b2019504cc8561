gpu_test_env = test_env
gpu_test_depends = []
gpu_tests = is_variable('backend_opencl') ? ['opencl'] : []

if have_compiler
  gpu_test_env += {'COMPILER': compiler_program.full_path()}
  gpu_tests += 'ptx'
endif
if have_compiler and is_variable('backend_cuda')
  stub_driver = shared_module(
    'stub_driver',
    'stub_defaults.c',
    'stub_driver.c',
    c_args: '-Wno-unused-parameter',
    link_args: '-Wl,-soname,libcuda.so.1',
    include_directories: source_include,
  )
  gpu_test_env += {'STUB_DRIVER': stub_driver.full_path()}
  gpu_test_depends += stub_driver
  gpu_tests += ['cuda', 'stub', 'technique']
endif

foreach name : gpu_tests
  test(
    name,
    executable(
      name + '_test',
      name + '_test.c',
      c_args: [
        '-Wno-unused-parameter',
        '-DTECHNIQUES_PATH="@0@"'.format(meson.current_source_dir() / 'techniques.cl'),
      ],
      dependencies: [harness_dep, dependency('dl')],
    ),
    env: gpu_test_env,
    depends: gpu_test_depends,
    suite: name == 'stub' ? ['gpu', 'runtime'] : 'gpu',
    timeout: 240,
  )
endforeach
