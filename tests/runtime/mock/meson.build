# `stale` is the same module, claiming another version of the interface.
mock_modules = []
foreach name, difference : {'mock': 0, 'stale': 1}
  mock_modules += shared_module(
    'backend_' + name,
    'device.c',
    'stream.c',
    name_prefix: '',
    c_args: '-DABI_DIFFERENCE=@0@'.format(difference),
    include_directories: [public_include, source_include],
    dependencies: threads_dep,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
mock_directory = meson.current_build_dir()
