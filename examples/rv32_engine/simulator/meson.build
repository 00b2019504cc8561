# One model with every core. A launch starts as many as it needs.
board_library = custom_target(
  input: [rtl, 'board.cpp'],
  output: 'librv32_board.so',
  depend_files: 'board.h',
  command: [
    verilate,
    ['--cc', '--exe', '--build', '-j', '2', '-O3', '--x-assign', 'fast', '--x-initial', 'fast'],
    # That optimizer would do an idle core's arithmetic in every cycle.
    '-fno-dfg',
    ['--output-split', '0', '--Mdir', meson.current_build_dir() / 'model'],
    ['-CFLAGS', '-fPIC', '-LDFLAGS', '-shared -Wl,-soname,librv32_board.so'],
    ['-MAKEFLAGS', '-s OPT_FAST=-O2 OPT_GLOBAL=-O1', '-o', '../librv32_board.so'],
    [rtl, meson.current_source_dir() / 'board.cpp'],
  ],
  install: true,
  install_dir: plugin_dir,
)

driver_dep = declare_dependency(
  link_with: [static_library('driver', 'driver.c', include_directories: include), board_library],
  include_directories: include,
)
