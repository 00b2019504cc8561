# An archive, so that a program takes only the parts that it calls.
cross_flags = [
  ['-march=rv32im', '-mabi=ilp32', '-mstrict-align', '-std=gnu11', '-O2', '-ffreestanding'],
  ['-fno-strict-aliasing', '-ffp-contract=off', '-ffunction-sections'],
  ['-Wall', '-Wextra', '-Wshadow', '-Werror', '-I' + meson.project_source_root(), defines],
  run_command('pkg-config', '--cflags', 'accel', check: true, env: {'PKG_CONFIG_PATH': pkg_config_path}).stdout().split(),
]
firmware_objects = []
foreach source : ['start.S', 'groups.c', 'atomics.c', 'memory.c', 'exact.c', 'half.c']
  firmware_objects += custom_target(
    input: source,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    command: [cross_compiler, cross_flags, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

linker_script = configure_file(
  input: 'rv32.ld.in',
  output: 'rv32.ld',
  configuration: parameters,
  install_dir: plugin_dir / 'firmware',
)

# The cache knows the firmware by this file alone, so it is made anew when the script changes.
firmware = custom_target(
  input: firmware_objects,
  output: 'firmware.a',
  depend_files: linker_script,
  command: [find_program('riscv64-unknown-elf-ar'), 'rcs', '@OUTPUT@', '@INPUT@'],
  build_by_default: true,
  install: true,
  install_dir: plugin_dir / 'firmware',
)
