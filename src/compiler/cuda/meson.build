compiler_sources += files('clang.c', 'host_code.c', 'indices.c', 'lower.c', 'names.c', 'refusals.c')
