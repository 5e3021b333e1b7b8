#!/usr/bin/python3
"""Draws seams.png beside this file. Run it through `meson devenv`."""

import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

WIDTH, HEIGHT = 256, 240  # of the overlap, which is all that is shown
PARALLAX = 18
WAY = range(-40, 129, 4)  # the player walks in from the left, up to the middle
PANELS = ["seam=straight", "seam=dynamic", "debug-view=seam"]


def view(x: int) -> Picture:
    """A pitch with a player at column @x."""
    picture = np.full((HEIGHT, WIDTH, 3), (70, 140, 70), np.uint8)
    picture[np.arange(HEIGHT) // 30 % 2 == 0] = (80, 155, 85)
    cv2.ellipse(picture, (128, 150), (110, 55), 0, 0, 360, (235, 235, 235), 2, cv2.LINE_AA)
    skin, shirt, white = (130, 170, 225), (50, 50, 200), (255, 255, 255)
    for start, end, colour, thickness in [
        ((-5, 140), (-17, 190), (70, 40, 30), 11),
        ((5, 140), (17, 188), (70, 40, 30), 11),
        ((-13, 94), (-27, 128), skin, 7),
        ((13, 94), (28, 122), skin, 7),
        ((0, 100), (0, 128), shirt, 30),
        ((0, 70), (0, 72), skin, 23),
    ]:
        ends = [(x + dx, y) for dx, y in (start, end)]
        cv2.line(picture, *ends, colour, thickness, cv2.LINE_AA)
    cv2.putText(picture, "9", (x - 7, 121), cv2.FONT_HERSHEY_DUPLEX, 0.7, white, 1, cv2.LINE_AA)
    return picture


def blend(folder: str, setting: str) -> Picture:
    command = f"gst-launch-1.0 -q clblend name=b overlap={WIDTH} {setting} ! filesink location=out"
    for pad in 0, 1:
        command += (
            f" filesrc location={pad} ! rawvideoparse format=bgrx width={WIDTH} height={HEIGHT}"
            f" ! b.sink_{pad}"
        )
    subprocess.run(command.split(), cwd=folder, check=True)
    frames = np.fromfile(Path(folder, "out"), np.uint8).reshape(-1, HEIGHT, WIDTH, 4)
    panel: Picture = np.pad(frames[-1, :, :, :3], ((0, 26), (3, 3), (0, 0)), constant_values=255)
    cv2.putText(panel, setting, (6, HEIGHT + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 0, 1, cv2.LINE_AA)
    return panel


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for pad, shift in enumerate([PARALLAX // 2, -PARALLAX // 2]):
            frames = [cv2.cvtColor(view(x + shift), cv2.COLOR_BGR2BGRA) for x in WAY]
            np.array(frames).tofile(Path(folder, str(pad)))
        picture = np.hstack([blend(folder, setting) for setting in PANELS])
    cv2.imwrite(str(Path(__file__).with_suffix(".png")), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
