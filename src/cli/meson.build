json_dep = common_dep

accel_command = executable(
  'accel',
  'arguments.c',
  'array.c',
  'build.c',
  'cache.c',
  'devices.c',
  'explain.c',
  'launch.c',
  'main.c',
  'npy.c',
  'output.c',
  'profile.c',
  'run.c',
  'run_report.c',
  'serve.c',
  'ship.c',
  'sizes.c',
  'source.c',
  'totals.c',
  'totals_report.c',
  'tune.c',
  'tune_report.c',
  'word_list.c',
  dependencies: [accel_dep, json_dep, math_dep],
  install: true,
  install_rpath: '$ORIGIN' / bin_to_lib,
)

if meson.can_run_host_binaries()
  custom_target(
    output: 'accel.1',
    command: [find_program('../../packaging/manual.py'), accel_command],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
