if not mpi_dep.found()
  subdir_done()
endif

# The command line and the matrices, which the rival in bench/amg uses too.
amg_problem_dep = declare_dependency(
  link_with: static_library(
    'amg-problem',
    ['file.c', 'halo.c', 'laplacian.c', 'matrix.c', 'numbering.c', 'profile.c', 'ranks.c'],
    'settings.c',
    dependencies: [example_support_dep, sparse_dep, mpi_dep],
  ),
  dependencies: [example_support_dep, json_dep, mpi_dep],
)

executable(
  'amg',
  ['coarsen.c', 'galerkin.c', 'hierarchy.c', 'interpolate.c', 'invert.c'],
  ['device.c', 'host.c', 'layout.c', 'solver.c'],
  ['main.c', 'report.c'],
  c_args: examples_folder,
  include_directories: source_include,
  link_with: example_harness,
  dependencies: [accel_mpi_dep, amg_problem_dep],
)
