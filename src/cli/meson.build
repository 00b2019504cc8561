json_dep = declare_dependency(
  link_with: static_library('accel-json', '../common/json.c', include_directories: source_include),
  include_directories: source_include,
)

accel_command = executable(
  'accel',
  'build.c',
  'devices.c',
  'explain.c',
  'main.c',
  'source.c',
  dependencies: [accel_dep, json_dep],
  install: true,
  install_rpath: '$ORIGIN' / bin_to_lib,
)
