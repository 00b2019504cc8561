# xxHash is inlined, so nothing links it.
xxhash_dep = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

common_library = static_library(
  'accel-common',
  'compare.c',
  'json.c',
  'number.c',
  'options.c',
  'print.c',
  'protocol.c',
  'race.c',
  'sections.c',
  'suspects.c',
  include_directories: [source_include, public_include],
  dependencies: xxhash_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
common_dep = declare_dependency(
  link_with: common_library,
  include_directories: source_include,
  dependencies: xxhash_dep,
)
