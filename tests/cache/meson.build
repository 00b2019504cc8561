sandbox_dep = declare_dependency(
  sources: files('sandbox.c'),
  include_directories: [public_include, include_directories('..')],
  dependencies: [cmocka_dep, common_dep, threads_dep],
)

# Each is linked with the files of the core that it tests.
cache_tests = {
  'specialize': files('../../src/core/specialize.c', '../../src/core/specialize_thread.c'),
  'store': files('../../src/core/cache.c'),
}
foreach name, sources : cache_tests
  program = executable(name + '_test', name + '_test.c', sources, dependencies: sandbox_dep)
  test(name, program, suite: ['cache', 'runtime'], timeout: 120)
endforeach
