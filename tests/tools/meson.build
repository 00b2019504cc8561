tune_test = executable('tune_test', 'tune_test.c', dependencies: harness_dep)
test('tune from C', tune_test, suite: ['tools', 'runtime'], env: test_env, timeout: 240)

readers_test = executable(
  'readers_test',
  'readers_test.c',
  'fuzz.c',
  '../../src/cli/array.c',
  '../../src/cli/npy.c',
  '../../src/core/bundle_format.c',
  '../../src/core/error.c',
  dependencies: [harness_dep, common_dep],
)
test('readers', readers_test, args: files('version1.accel'), suite: ['tools', 'runtime'], timeout: 120)

# tests/project runs this one.
executable('traced', 'traced.c', dependencies: [accel_dep, threads_dep])
