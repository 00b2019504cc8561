hypre_dep = cc.find_library('HYPRE', has_headers: 'hypre/HYPRE.h', required: false)
if is_variable('amg_problem_dep') and hypre_dep.found()
  executable(
    'amg_hypre',
    'hypre.c',
    # Its headers include one another by bare names, and Debian has no pkg-config file for it.
    c_args: '-isystem/usr/include/hypre',
    include_directories: source_include,
    dependencies: [amg_problem_dep, hypre_dep],
  )
endif
