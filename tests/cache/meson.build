sandbox_dep = declare_dependency(
  sources: files('sandbox.c'),
  include_directories: [public_include, include_directories('..')],
  dependencies: [cmocka_dep, common_dep, threads_dep],
)

# Each is linked with the files of the core that it tests.
cache_tests = {
  'process': files('../../src/core/compile_process.c', '../../src/core/error.c'),
  'specialize': files('../../src/core/specialize.c', '../../src/core/specialize_thread.c'),
  'store': files('../../src/core/cache.c'),
}
foreach name, sources : cache_tests
  program = executable(name + '_test', name + '_test.c', sources, dependencies: sandbox_dep)
  test(name, program, suite: ['cache', 'runtime'], timeout: 120)
endforeach

if have_compiler
  program = executable('program_test', 'program_test.c', dependencies: [sandbox_dep, harness_dep])
  test(
    'program cache',
    program,
    depends: [backend_cpu, compiler_program],
    suite: ['cache', 'runtime'],
    timeout: 120,
  )
endif
