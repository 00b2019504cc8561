cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

subdir('runtime')
subdir('cache')
subdir('cpu')
subdir('compiler')
subdir('language')
subdir('cuda')
subdir('gpu')
subdir('vector')
subdir('project')
