if not have_compiler
  subdir_done()
endif

foreach name : ['corpus', 'device']
  test(
    name,
    executable(
      'check_' + name,
      name + '.c',
      c_args: '-DCORPUS="@0@"'.format(meson.current_source_dir() / 'corpus'),
      dependencies: harness_dep,
    ),
    suite: 'check',
    env: test_env + {'ACCEL_VERIFY': '1', 'ACCEL_DEVICE': 'check'},
    depends: [backend_check, backend_cpu, compiler_program],
    timeout: 120,
  )
endforeach
