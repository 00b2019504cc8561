have_compiler = false
llvm_config = find_program('llvm-config-19', 'llvm-config', version: ['>=19', '<20'], required: get_option('compiler'))
if not llvm_config.found()
  subdir_done()
endif

# Not dependency('llvm'), which recent Meson refuses in a project that has no C++.
llvm = {}
foreach name : ['bindir', 'includedir', 'libdir']
  llvm += {name: run_command(llvm_config, '--' + name, check: true).stdout().strip()}
endforeach
clang = find_program(llvm['bindir'] / 'clang', required: get_option('compiler'))
linker = find_program('ld.bfd', required: get_option('compiler'))
llvm_library = cc.find_library('LLVM-19', dirs: llvm['libdir'], required: get_option('compiler'))
sleef_dep = dependency('sleef', required: get_option('compiler'))
libclc_dep = dependency('libclc', required: get_option('compiler'))
have_compiler = clang.found() and linker.found() and llvm_library.found() and sleef_dep.found() and libclc_dep.found()
if not have_compiler
  subdir_done()
endif

llvm_dep = declare_dependency(
  compile_args: ['-isystem', llvm['includedir']],
  dependencies: llvm_library,
)

# What a kernel's shared object may call: math, and the routines that LLVM's code relies on.
kernel_libraries = []
foreach name : ['libsleef.so.3', 'libm.so.6', 'libgcc_s.so.1', 'libc.so.6']
  kernel_libraries += '"@0@"'.format(run_command(cc.cmd_array(), '-print-file-name=' + name, check: true).stdout().strip())
endforeach

compiler_arguments = [
  '-DCLANG_PROGRAM="@0@"'.format(clang.full_path()),
  '-DCLANG_RESOURCE_DIRECTORY="@0@"'.format(run_command(clang, '-print-resource-dir', check: true).stdout().strip()),
  '-DLINKER_PROGRAM="@0@"'.format(linker.full_path()),
  '-DKERNEL_LIBRARIES=' + ','.join(kernel_libraries),
]
compiler_dependencies = [common_dep, llvm_dep]

compiler_sources = files(
  'arena.c',
  'cpu/build.c',
  'cpu/emit.c',
  'cpu/entry.c',
  'cpu/locals.c',
  'cpu/retarget.c',
  'cpu/services.c',
  'cpu/variables.c',
  'foreign/pointers.c',
  'foreign/target.c',
  'front/clang.c',
  'front/includes.c',
  'front/options.c',
  'front/signature.c',
  'front/types.c',
  'ir/cfg.c',
  'ir/clone.c',
  'ir/globals.c',
  'ir/ir.c',
  'ir/memory.c',
  'ir/primitives.c',
  'ir/promote.c',
  'ir/reduction.c',
  'main.c',
  'map.c',
  'passes/constant_space.c',
  'passes/constants.c',
  'passes/contraction.c',
  'passes/defined.c',
  'passes/externals.c',
  'passes/inline.c',
  'passes/primitives.c',
  'passes/saved.c',
  'passes/scopes.c',
  'passes/usage.c',
  'pipeline.c',
  'ptx/approximate.c',
  'ptx/body.c',
  'ptx/candidates.c',
  'ptx/combine.c',
  'ptx/entry.c',
  'ptx/jam.c',
  'ptx/loops.c',
  'ptx/lower.c',
  'ptx/memory.c',
  'ptx/ptx.c',
  'ptx/repairs.c',
  'ptx/unroll.c',
  'ptx/variables.c',
  'ptx/variance.c',
  'reference/helpers.c',
  'reference/items.c',
  'reference/yields.c',
  'tool.c',
  'unit.c',
)

subdir('builtins')
subdir('check')
subdir('cuda')
subdir('device')
subdir('vector')
compiler_sources += vector_sources
compiler_sources += builtins_sources
compiler_arguments += builtins_arguments

# The cache knows the compiler by its file alone, so that is made anew when its data changes.
compiler_program = executable(
  'accel-compiler',
  compiler_sources,
  c_args: compiler_arguments,
  include_directories: public_include,
  dependencies: compiler_dependencies,
  link_depends: [device_libraries, cuda_headers],
  install: true,
  install_dir: private_dir,
)
