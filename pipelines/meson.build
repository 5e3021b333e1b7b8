embed_example = executable('embed', 'embed.c',
  dependencies: [gst_video_dep, dependency('gstreamer-app-1.0', version: gst_version)])
own_context_example = executable('own-context', 'own-context.c',
  dependencies: [application_dep, dependency('gstreamer-app-1.0', version: gst_version)])
