core_sources += files('colour.c', 'convert.c', 'disparity.c', 'launch.c', 'pyramid.c')
