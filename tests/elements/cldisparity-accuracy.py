#!/usr/bin/python3
"""Scores cldisparity and OpenCV's StereoBM against the Middlebury ground truth. Prints TAP."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Disparity = NDArray[np.float64]  # pixels; NaN where there is none

# The folder, the ground truth's codes for each pixel, and the disparities to try.
PAIRS = [("tsukuba", 16, 16), ("teddy", 4, 64), ("motorcycle", 256, 64)]
BLOCKS = [5, 9, 19, 31]
TEXTURE_THRESHOLD = 3


class Score(NamedTuple):
    """Percent of the pixels whose disparity is known. The rest got no match."""

    right: float
    wrong: float


def score(found: Disparity, truth: Disparity) -> Score:
    error = np.abs(found - truth)[~np.isnan(truth)]
    return Score(100 * float(np.mean(error <= 1)), 100 * float(np.mean(error > 1)))


def ours(left: Picture, right: Picture, disparities: int, block: int) -> Disparity:
    height, width = left.shape
    command = (
        f"gst-launch-1.0 -q cldisparity name=e disparities={disparities} block-size={block} "
        f"texture-threshold={TEXTURE_THRESHOLD} ! filesink location=out"
    )
    with tempfile.TemporaryDirectory() as folder:
        for pad, picture in enumerate([left, right]):
            picture.tofile(Path(folder, str(pad)))
            command += (
                f" filesrc location={pad} ! rawvideoparse format=gray8 width={width} "
                f"height={height} plane-strides=<{width}> ! e.sink_{pad}"
            )
        subprocess.run(command.split(), cwd=folder, check=True, timeout=120)
        codes = np.fromfile(Path(folder, "out"), "<u2").reshape(height, -1)[:, :width]
    return np.where(codes > 0, codes / 256, np.nan)


def opencv(left: Picture, right: Picture, disparities: int, block: int) -> Disparity:
    matcher = cv2.StereoBM_create(disparities, block)
    matcher.setTextureThreshold(TEXTURE_THRESHOLD)
    codes = matcher.compute(left, right)
    return np.where(codes >= 0, codes / 16, np.nan)


def main() -> int:
    data = Path(os.environ.get("CLS_TEST_DATA", ""), "stereo")
    if not data.is_dir():
        print("1..0 # SKIP skipped: no test data")
        return 0

    print(f"1..{len(PAIRS) * len(BLOCKS)}")
    failures = 0
    for name, scale, disparities in PAIRS:
        left = cv2.imread(str(data / name / "left.png"), cv2.IMREAD_GRAYSCALE)
        right = cv2.imread(str(data / name / "right.png"), cv2.IMREAD_GRAYSCALE)
        codes = cv2.imread(str(data / name / "disp_left.png"), cv2.IMREAD_ANYDEPTH)
        truth = np.where(codes > 0, codes / scale, np.nan)
        for block in BLOCKS:
            got = score(ours(left, right, disparities, block), truth)
            peer = score(opencv(left, right, disparities, block), truth)
            good = got.right >= peer.right and got.wrong <= peer.wrong + 1
            failures += not good
            print(
                f"{'ok' if good else 'not ok'} - {name}, block {block}: "
                f"{got.right:.1f}% right and {got.wrong:.1f}% wrong; "
                f"StereoBM {peer.right:.1f}% and {peer.wrong:.1f}%"
            )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
