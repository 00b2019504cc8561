compiler_sources += files(
  'accesses.c',
  'instrument.c',
  'objects.c',
  'prepare.c',
  'shadows.c',
  'sites.c',
)
