harness_dep = declare_dependency(
  link_with: static_library(
    'harness',
    'harness.c',
    include_directories: source_include,
    dependencies: [accel_dep, cmocka_dep],
  ),
  include_directories: [include_directories('.'), source_include],
  dependencies: [accel_dep, cmocka_dep, threads_dep, math_dep],
)

# Tests keep their kernels out of the user's own caches.
test_env = {
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
  'CUDA_CACHE_PATH': meson.project_build_root() / 'test-cache/cuda',
}
