core_sources += files('pair.c')
