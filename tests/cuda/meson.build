if not have_compiler
  subdir_done()
endif

# With a GPU, nvcc's build of each kernel file is the oracle.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
cuda_env = test_env + {'ACCEL_VERIFY': '1'}
cuda_needs = [backend_cpu, compiler_program]
cuda_tests = {}
foreach name : ['features', 'programs']
  cuda_tests += {
    name: executable(
      'cuda_' + name,
      name + '.c',
      c_args: [
        '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'kernels'),
        '-DNVCC="@0@"'.format(nvcc.found() ? nvcc.full_path() : ''),
      ],
      dependencies: harness_dep,
    ),
  }
endforeach
test('programs', cuda_tests['programs'], suite: 'cuda', env: cuda_env, depends: cuda_needs, timeout: 300)
foreach file : ['atomics', 'blocks', 'cxx', 'groups', 'halves', 'intrinsics', 'math', 'warps']
  test(
    file,
    cuda_tests['features'],
    args: '*' + file + '*',
    suite: 'cuda',
    env: cuda_env,
    depends: cuda_needs,
    timeout: 300,
  )
endforeach
test(
  'features-reference',
  cuda_tests['features'],
  suite: 'cuda',
  depends: cuda_needs,
  env: cuda_env + {'ACCEL_DEVICE': 'cpu', 'ACCEL_CPU_PATH': 'reference'},
  timeout: 300,
)
