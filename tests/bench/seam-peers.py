#!/usr/bin/python3
"""Compares the seam of clblend with those of OpenCV's finders, on two real videos.

Run it through `meson devenv`, so that GStreamer finds the plugin. It takes some minutes, nearly
all of them in GraphCutSeamFinder.

A seam's pixels are those with a neighbour, above, below or beside, that the other camera owns.
  on seam    the mean of |A - B| over R, G and B at those pixels, in codes
  near seam  the same, averaged over 9 x 9 pixels around each: the blend mixes those too
  movement   the pixels that change their owner from one frame to the next, for each row
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.uint8]  # frame, row, column, and B, G, R
Owners = NDArray[np.bool_]  # True where the first camera shows


class Clip(NamedTuple):
    """Two recordings, and how far the background of the second lies from that of the first."""

    first: str
    second: str
    dx: int
    dy: int


CLIPS = {
    "walkway-stereo": Clip("left.mp4", "right.mp4", 8, -8),
    "room-webcams": Clip("cam3.mp4", "cam2.mp4", -160, 30),
}
FINDERS: dict[str, Callable[[], Any]] = {
    "DpSeamFinder": lambda: cv2.detail_DpSeamFinder("COLOR"),
    "GraphCutSeamFinder": lambda: cv2.detail_GraphCutSeamFinder("COST_COLOR"),
}
CELL = 4  # pixels
OWN_PART = 16  # columns that one camera alone sees, which tell a finder the sides


def read_strip(path: Path, width: int, dx: int, dy: int) -> Frames:
    """The columns around @dx from the middle, less @dy rows at the top or -@dy at the bottom."""
    video = cv2.VideoCapture(str(path))
    frames = []
    while (frame := video.read()[1]) is not None:
        left = (frame.shape[1] - width) // 2 + dx
        frames.append(frame[max(dy, 0):frame.shape[0] + min(dy, 0), left:left + width].copy())
    if not frames:
        raise SystemExit(f"cannot read {path}")
    return np.array(frames)


def ours(first: Frames, second: Frames) -> Owners:
    count, height, width, _ = first.shape
    command = (
        f"gst-launch-1.0 -q clblend name=b overlap={width} exposure=false debug-view=mask "
        "! filesink location=mask"
    )
    with tempfile.TemporaryDirectory() as folder:
        for pad, frames in enumerate([first, second]):
            planes = [cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420) for frame in frames]
            np.array(planes).tofile(Path(folder, str(pad)))
            command += (
                f" filesrc location={pad} blocksize={planes[0].size} "
                f"! rawvideoparse format=i420 width={width} height={height} ! b.sink_{pad}"
            )
        subprocess.run(command.split(), cwd=folder, check=True)
        masks = np.fromfile(Path(folder, "mask"), np.uint8).reshape(count, -1, width)
    return masks[:, :height] > 128


def opencv(finder: Callable[[], Any], first: Frames, second: Frames, rim: int) -> Owners:
    """The seams that keep @rim columns from either edge."""
    owners = np.zeros(first.shape[:3], np.bool_)
    owners[:, :, :rim] = True
    for owner, *frames in zip(owners, first, second):
        pictures = [
            np.pad(frame[:, rim:-rim], ((0, 0), sides, (0, 0)), "edge").astype(np.float32)
            for frame, sides in zip(frames, [(OWN_PART, 0), (0, OWN_PART)])
        ]
        masks = [cv2.UMat(np.full(picture.shape[:2], 255, np.uint8)) for picture in pictures]
        # One finder returns the masks, and the other changes them in place.
        masks = finder().find(pictures, [(0, 0), (OWN_PART, 0)], masks) or masks
        owner[:, rim:-rim] = masks[0].get()[:, OWN_PART:] > 0
    return owners


def reduced(finder: Callable[[], Any], first: Frames, second: Frames, rim: int) -> Owners:
    """The same on pictures of a pixel for each of our cells, much as OpenCV's Stitcher runs it."""
    _, height, width, _ = first.shape
    size = (width // CELL, height // CELL)
    first, second = (
        np.array([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames])
        for frames in (first, second)
    )
    owners = opencv(finder, first, second, rim // CELL).astype(np.float32)
    return np.array([cv2.resize(owner, (width, height)) > 0.5 for owner in owners])


def report(name: str, owners: Owners, first: Frames, second: Frames) -> None:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    on, near = [], []
    for owner, a, b in zip(owners, first, second):
        seam = cv2.morphologyEx(owner.astype(np.uint8), cv2.MORPH_GRADIENT, cross) > 0
        difference = cv2.transform(cv2.absdiff(a, b).astype(np.float32), np.full((1, 3), 1 / 3))
        on.append(difference[seam].mean())
        near.append(cv2.blur(difference, (9, 9))[seam].mean())
    movement = np.count_nonzero(owners[1:] != owners[:-1]) / owners[1:, :, 0].size
    print(f"  {name:34}{np.mean(on):9.2f}{np.mean(near):11.2f}{movement:10.2f}", flush=True)


def pyramid_reach(overlap: int) -> int:
    """What levels=0 keeps free at either edge, as docs/seams.md says."""
    return 3 << (overlap // 12).bit_length() - 1


def read_clip(folder: Path, clip: Clip, overlap: int) -> tuple[Frames, Frames]:
    return (
        read_strip(folder / clip.first, overlap, -clip.dx // 2, -clip.dy),
        read_strip(folder / clip.second, overlap, clip.dx // 2, clip.dy),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("videos", type=Path, help="the folder that holds " + " and ".join(CLIPS))
    parser.add_argument("--overlap", type=int, default=512, choices=range(64, 1121, 8), metavar="N")
    options = parser.parse_args()

    for name, clip in CLIPS.items():
        first, second = read_clip(options.videos / name, clip, options.overlap)
        straight = np.arange(options.overlap) < options.overlap // 2
        print(f"{name:36}  on seam  near seam  movement")
        report("straight", np.broadcast_to(straight, first.shape[:3]), first, second)
        report("clblend", ours(first, second), first, second)
        reach = pyramid_reach(options.overlap)
        for peer, finder in FINDERS.items():
            for where, find, rim in (
                ("same room", opencv, reach),
                ("reduced", reduced, reach),
                ("whole overlap", opencv, 1),
            ):
                report(f"{peer}, {where}", find(finder, first, second, rim), first, second)


if __name__ == "__main__":
    main()
