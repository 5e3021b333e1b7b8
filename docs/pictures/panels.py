"""What the scripts beside this one share. Run those through `meson devenv`."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]


def blend(cameras: Sequence[Sequence[Picture]], overlap: int, setting: str) -> Picture:
    """The last frame that clblend makes of two cameras' frames, with @setting as its caption."""
    height, width = cameras[0][0].shape[:2]
    command = f"gst-launch-1.0 -q clblend name=b overlap={overlap} {setting} ! filesink location=o"
    with tempfile.TemporaryDirectory() as folder:
        for pad, frames in enumerate(cameras):
            raw = np.array([cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA) for frame in frames])
            raw.tofile(Path(folder, str(pad)))
            command += (
                f" filesrc location={pad} ! rawvideoparse format=bgrx width={width}"
                f" height={height} ! b.sink_{pad}"
            )
        subprocess.run(command.split(), cwd=folder, check=True)
        out = np.fromfile(Path(folder, "o"), np.uint8).reshape(-1, height, 2 * width - overlap, 4)
    panel: Picture = np.pad(out[-1, :, :, :3], ((0, 26), (3, 3), (0, 0)), constant_values=255)
    caption = setting or "default settings"
    cv2.putText(panel, caption, (6, height + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 0, 1, cv2.LINE_AA)
    return panel


def draw(
    name: str, cameras: Sequence[Sequence[Picture]], overlap: int, settings: Sequence[str]
) -> None:
    """Writes NAME.png into this folder, with one panel for each setting."""
    picture = np.hstack([blend(cameras, overlap, setting) for setting in settings])
    path = Path(__file__).with_name(f"{name}.png")
    cv2.imwrite(str(path), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])
