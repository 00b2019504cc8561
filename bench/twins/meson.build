if not png_dep.found()
  subdir_done()
endif

twins = static_library(
  'twins',
  'main.c',
  'problems.c',
  c_args: examples_folder,
  include_directories: source_include,
  dependencies: example_support_dep,
)

if bench_opencl_dep.found()
  executable('twin_opencl', 'on_opencl.c', link_whole: twins, dependencies: bench_opencl_dep)
endif

if library_nvcc.found() and not get_option('cuda').disabled()
  fs = import('fs')
  toolkit = fs.parent(fs.parent(library_nvcc.full_path()))
  twin_nvrtc = cc.find_library('nvrtc', dirs: toolkit / 'lib64', required: false)
  twin_driver = cc.find_library('cuda', dirs: toolkit / 'lib64/stubs', required: false)
  if twin_nvrtc.found() and twin_driver.found()
    executable(
      'twin_cuda',
      'on_cuda.c',
      c_args: [
        '-isystem' + toolkit / 'include',
        '-DOPENCL_C_HEADER="@0@/opencl_c.cuh"'.format(meson.current_source_dir()),
      ],
      # By name, or Meson would send the program to the stub at run time too.
      link_args: ['-L' + toolkit / 'lib64/stubs', '-lcuda'],
      link_whole: twins,
      dependencies: [example_support_dep, twin_nvrtc],
    )
  endif
endif
