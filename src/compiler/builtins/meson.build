builtins_sources = files(
  'convert.c',
  'generate.c',
  'instructions.c',
  'lanes.c',
  'link.c',
  'overload.c',
  'printf.c',
  'sleef.c',
)
builtins_arguments = [
  '-DLIBCLC_PATH="@0@"'.format(libclc_dep.get_variable('libexecdir') / 'nvptx64--nvidiacl.bc'),
]
