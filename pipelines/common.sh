# shellcheck shell=bash
# What the example pipelines share. Each builds its gst-launch-1.0 line in the array `pipeline`.
set -euo pipefail
pipeline=()

# Sets `location` to a name for the file $1 that gst-launch-1.0 cannot mistake for its own syntax.
open_file() {
  local descriptor
  exec {descriptor}<"$1"
  location=/dev/fd/$descriptor
}

# Decodes the first video of the file $1 into the pad $2.
add_recording() {
  open_file "$1"
  pipeline+=(filesrc "location=$location" ! decodebin ! video/x-raw ! queue ! "$2")
}

# Runs the pipeline, and encodes what the element named $1 gives into the new MP4 file $2.
encode() {
  if [[ -e $2 ]]; then
    echo "$2 exists: remove it, or name another output" >&2
    exit 1
  fi
  touch -- "$2"
  open_file "$2"
  gst-launch-1.0 -q -e "${pipeline[@]}" "$1." ! queue ! video/x-raw,format=NV12 ! \
    x264enc pass=qual quantizer=20 bitrate=200000 speed-preset=veryfast ! mp4mux ! \
    filesink "location=$location" || {
    rm -- "$2"
    exit 1
  }
  echo "wrote $2"
}

# Prints the comment at the top of the script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" | grep -v ^shellcheck >&2
  exit 2
}
