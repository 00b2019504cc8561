# Building the model lints it too. This is the smallest array, and an odd one.
foreach cores : [1, 3]
  test(
    'lint with @0@ cores'.format(cores),
    verilator,
    args: ['--lint-only', verilator_options, '-GCORES=@0@'.format(cores), rtl],
  )
endforeach

cmocka_dep = dependency('cmocka', required: get_option('tests'))
unicorn_dep = dependency('unicorn', required: get_option('tests'))
yosys = find_program('yosys', required: get_option('tests'))
if not (cmocka_dep.found() and unicorn_dep.found() and yosys.found())
  subdir_done()
endif

# `ninja size` maps the design to an FPGA, which takes minutes. The test stops before mapping.
read_design = 'chparam -set CORES @0@ rv32_engine; hierarchy -top rv32_engine'
test(
  'synthesis',
  yosys,
  args: ['-qq', '-p', read_design.format(2) + '; synth -run coarse:fine; check -assert; select -assert-none t:$dlatch', rtl],
  timeout: 120,
)
run_target(
  'size',
  command: [yosys, '-qq', '-p', read_design.format(get_option('size_cores')) + '; synth_ecp5 -nowidelut; tee -a /dev/stdout stat', rtl],
)

test('core', executable('core_test', 'core_test.c', dependencies: [cmocka_dep, driver_dep, unicorn_dep]), timeout: 120)
test(
  'device',
  executable(
    'device_test',
    'device_test.c',
    c_args: ['-ffp-contract=off', '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'kernels.cl')],
    dependencies: [accel_dep, cmocka_dep, meson.get_compiler('c').find_library('m')],
  ),
  env: {'ACCEL_BACKEND_PATH': meson.project_build_root(), 'XDG_CACHE_HOME': meson.current_build_dir() / 'cache'},
  depends: [backend, firmware],
  timeout: 120,
)
