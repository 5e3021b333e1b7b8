# The command finds the plugins from where it lies, so that an installation can be moved.
plugins_from_bindir = get_option('libdir') / 'gstreamer-1.0'
if get_option('bindir').startswith('/')
  plugins_from_bindir = get_option('prefix') / plugins_from_bindir
else
  foreach folder : get_option('bindir').split('/')
    plugins_from_bindir = '..' / plugins_from_bindir
  endforeach
endif

command_sources = files(
  'calibrate.c', 'cameras.c', 'concealment.c', 'encoding.c', 'exif.c', 'framing.c', 'launch.c',
  'main.c', 'options.c', 'output.c', 'pipeline.c', 'plugins.c', 'progress.c', 'run.c', 'sampling.c',
  'say.c', 'stitch.c', 'timing.c', 'values.c')
