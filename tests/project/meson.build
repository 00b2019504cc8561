pytest = find_program('pytest-3', 'pytest', required: get_option('tests'))
if not pytest.found()
  subdir_done()
endif

# The two sets of kernels take longest, so they start first.
project_tests = {
  'yardstick-kernels': ['test_kernels.py', '-k', 'yardstick'],
  'untuned-kernels': ['test_kernels.py', '-k', 'untuned'],
  'install': ['test_install.py'],
  'package': ['test_package.py'],
  'manual': ['test_manual.py'],
  'command': ['test_command.py'],
  'trace': ['test_trace.py'],
  'run': ['test_run.py'],
  'tune': ['test_tune.py'],
  'ship': ['test_ship.py'],
  'examples': ['test_examples.py'],
  'twins': ['test_twins.py'],
  'report': ['test_report.py'],
  'check': ['test_check.py'],
  'problems': ['test_problems.py'],
  'amg': ['test_amg.py'],
  'bench': ['test_bench.py'],
  'dev': ['test_dev.py'],
}
foreach name, arguments : project_tests
  test(
    name,
    pytest,
    args: ['-q', '-rs', '--tb=short', '-p', 'no:cacheprovider', arguments],
    env: test_env + {'BUILD_DIR': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
    workdir: meson.current_source_dir(),
    suite: 'project',
    priority: name.endswith('kernels') ? 1 : 0,
    timeout: 600,
  )
endforeach
