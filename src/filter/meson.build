core_sources += files('colour.c', 'convert.c', 'launch.c', 'pyramid.c')
