core_sources += files('error.c', 'parallel.c', 'rank.c')
