foreach name : ['host', 'launch', 'planning', 'scheduler']
  program = executable(
    name + '_test',
    name + '_test.c',
    link_with: cpu_library,
    dependencies: [sandbox_dep, math_dep],
  )
  test(name, program, suite: ['cpu', 'runtime'], timeout: 120)
endforeach
