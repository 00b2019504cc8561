json_dep = common_dep

accel_command = executable(
  'accel',
  'build.c',
  'devices.c',
  'explain.c',
  'main.c',
  'serve.c',
  'source.c',
  dependencies: [accel_dep, json_dep],
  install: true,
  install_rpath: '$ORIGIN' / bin_to_lib,
)
