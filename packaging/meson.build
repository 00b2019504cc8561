# The way from one installed folder to another, so that the tree works after it is moved.
up_to_prefix = {}
foreach folder : ['bindir', 'libdir']
  steps = []
  foreach _ : get_option(folder).split('/')
    steps += '..'
  endforeach
  is_outside = get_option(folder).startswith('/')
  up_to_prefix += {folder: is_outside ? get_option('prefix') : '/'.join(steps)}
endforeach
bin_to_lib = up_to_prefix['bindir'] / get_option('libdir')

foreach file : ['accelConfig.cmake', 'accelConfigVersion.cmake']
  configure_file(
    input: file + '.in',
    output: file,
    configuration: {
      'VERSION': meson.project_version(),
      'MAJOR': meson.project_version().split('.')[0],
      'LIB_TO_INCLUDE': up_to_prefix['libdir'] / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'accel',
  )
endforeach
