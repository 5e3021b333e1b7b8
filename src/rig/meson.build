yaml_dep = dependency('yaml-0.1')

rig_sources = files(
  'camchain.c',
  'camera.c',
  'layout.c',
  'lens-entry.c',
  'lens-file.c',
  'lens.c',
  'optics.c',
  'placement.c',
  'polygon.c',
  'project.c',
  'projection.c',
  'pto-comments.c',
  'pto-image.c',
  'pto-read.c',
  'pto-write.c',
  'pto.c',
  'rig-file.c',
  'rig.c',
  'rotation.c',
  'text.c',
  'tree.c',
  'view.c',
)

core_sources += rig_sources
core_deps += yaml_dep
