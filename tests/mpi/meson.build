if not mpi_dep.found() or not is_variable('backend_cpu')
  test('remote devices', find_program('sh'), args: ['-c', 'exit 77'], suite: 'mpi')
  subdir_done()
endif

# Every rank is on this machine, and none of them listens beyond it.
mpi_env = test_env + {
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  'OMPI_MCA_btl': 'self,vader',
  'OMPI_MCA_btl_tcp_if_include': 'lo',
  'OMPI_MCA_oob_tcp_if_include': 'lo',
  'OMPI_MCA_plm': 'isolated',
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'MPIEXEC_TIMEOUT': '200',
}
on_cpu = {'ACCEL_DEVICE': 'rank1/cpu'}
over_tcp = on_cpu + {'OMPI_MCA_btl': 'self,tcp'}

# Each is a name, a program, the number of servers and variables.
mpi_jobs = []
foreach name, program : runtime_programs
  if name not in ['initialization', 'plugin']
    mpi_jobs += [[name + ' on rank1/cpu', program, 1, on_cpu]]
  endif
  if name in ['buffer', 'stream']
    mpi_jobs += [[name + ' over TCP', program, 1, over_tcp]]
  endif
  # Its memory is not the host's, so transfers are staged, as for a GPU.
  if name in ['buffer', 'rect', 'arguments'] and opencl_dep.found()
    mpi_jobs += [[name + ' on rank1/opencl', program, 1, {'ACCEL_DEVICE': 'rank1/opencl'}]]
  endif
endforeach
foreach name, servers : {'remote': 2, 'sources': 1}
  program = executable(name, name + '.c', dependencies: support_dep, export_dynamic: true)
  mpi_jobs += [[name, program, servers, on_cpu]]
endforeach

foreach job : mpi_jobs
  test(
    job[0],
    mpirun,
    args: ['-n', '1', job[1], ':', '-n', job[2].to_string(), accel_command, 'serve'],
    env: mpi_env + job[3],
    depends: [accel_serve, backend_mpi, mock_modules],
    suite: 'mpi',
    timeout: 240,
  )
endforeach

executable('client', 'client.c', dependencies: accel_dep)
executable('own_mpi', 'own_mpi.c', dependencies: [accel_mpi_dep, harness_dep])

if pytest.found()
  test(
    'jobs',
    pytest,
    args: ['-q', '-rs', '--tb=short', '-p', 'no:cacheprovider', 'test_jobs.py'],
    env: mpi_env + {
      'BUILD_DIR': meson.project_build_root(),
      'MPIRUN': mpirun.full_path(),
      'PYTHONDONTWRITEBYTECODE': '1',
      'PYTHONPATH': meson.current_source_dir() / '../project',
    },
    workdir: meson.current_source_dir(),
    suite: 'mpi',
    timeout: 600,
  )
endif
