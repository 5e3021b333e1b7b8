# One file for each feature.
bench_cases = files(
  'blend.c',
  'stitch.c',
  'disparity.c',
  'convert.c',
  'pyramid.c',
  'transfer.c',
  'command.c',
)

# What calls the peers' libraries; it may be C++.
bench_peers = files(
  'disparity-peer.cpp',
  'filter-peers.cpp',
)

bench_sources = bench_cases + files('clock.c', 'content.c', 'launch.c', 'main.c', 'pipeline.c',
  'programs.c', 'report.c', 'source.c', 'timing.c')
bench_gst_deps = [gst_dep, gst_base_dep, gst_video_dep]
bench_deps = bench_gst_deps + [gst_support_dep, dependency('gstreamer-app-1.0')]
launch_sink = shared_module('gstbenchsink', 'launch-sink.c', 'clock.c', dependencies: bench_gst_deps)
bench_args = [
  '-DBENCH_DATA="@0@"'.format(test_env['CLS_TEST_DATA']),
  '-DBENCH_PLUGIN_DIR="@0@"'.format(plugin_dir),
  '-DBENCH_COMMAND="@0@"'.format(clstitch_command.full_path()),
  '-DBENCH_LAUNCH_SINK="@0@"'.format(launch_sink.full_path()),
]

# This one needs no peer's library, here or on the machine that it is copied to.
executable('bench-alone', bench_sources,
  c_args: bench_args + '-DBENCH_PEERS=0',
  dependencies: bench_deps)

# Debian has OpenCV's pkg-config file only in the package that pulls in every module.
peer_deps = []
has_peers = true
foreach name : ['opencv_core', 'opencv_imgproc', 'opencv_calib3d', 'opencv_stitching', 'yuv']
  peer_deps += cc.find_library(name, required: false)
  has_peers = has_peers and peer_deps[-1].found()
endforeach

if has_peers and add_languages('cpp', native: false, required: false)
  blend_peer = executable('blend-peer', 'blend-peer.cpp',
    cpp_args: '-isystem/usr/include/opencv4',
    dependencies: peer_deps,
    build_by_default: false)
  executable('bench', bench_sources, bench_peers,
    c_args: bench_args + ['-DBENCH_PEERS=1', '-DBENCH_BLEND_PEER="@0@"'.format(blend_peer.full_path())],
    link_depends: [blend_peer, launch_sink],
    cpp_args: ['-isystem/usr/include/opencv4', '-DCL_TARGET_OPENCL_VERSION=120'],
    dependencies: bench_deps + peer_deps,
    build_by_default: false)
endif
