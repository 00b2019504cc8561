# A project of its own, which knows libaccel only through pkg-config.
project(
  'rv32-engine',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'werror=true', 'buildtype=debugoptimized'],
)

parameters = {'CORES': get_option('cores'), 'CORE_BYTES': 1048576, 'GLOBAL_BYTES': 268435456}
defines = []
overrides = []
foreach name, value : parameters
  defines += '-D@0@=@1@'.format(name, value)
  overrides += '-G@0@=@1@'.format(name, value)
endforeach
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wmissing-prototypes', defines, language: 'c')

accel_dep = dependency('accel')
pkg_config_path = get_option('pkg_config_path')
include = include_directories('.')
plugin_dir = get_option('libdir') / 'accel'
cross_compiler = find_program('riscv64-unknown-elf-gcc')
verilator = find_program('verilator')
verilator_options = ['--top-module', 'rv32_engine', '-Wall']
verilate = [verilator, verilator_options, overrides]

rtl = files(
  'rtl/rv32.sv',
  'rtl/rv32_arbiter.sv',
  'rtl/rv32_atomic_unit.sv',
  'rtl/rv32_core.sv',
  'rtl/rv32_dispatcher.sv',
  'rtl/rv32_divider.sv',
  'rtl/rv32_engine.sv',
  'rtl/rv32_extension.sv',
  'rtl/rv32_tile.sv',
)

subdir('simulator')
subdir('firmware')

libgcc = run_command(cross_compiler, '-march=rv32im', '-mabi=ilp32', '-print-libgcc-file-name', check: true)
backend = shared_module(
  'backend_rv32',
  'backend/device.c',
  'backend/launch.c',
  'backend/memory.c',
  'backend/program.c',
  'backend/stream.c',
  name_prefix: '',
  c_args: [
    '-DLINKER="@0@"'.format(find_program('riscv64-unknown-elf-ld').full_path()),
    '-DLIBGCC="@0@"'.format(libgcc.stdout().strip()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  dependencies: [
    accel_dep.partial_dependency(compile_args: true),
    driver_dep,
    dependency('threads'),
    dependency('dl'),
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: '$ORIGIN',
)

subdir('tests')
