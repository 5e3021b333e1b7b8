"""Makes the recordings that the manual's commands name, as views of one drawn sphere."""
import subprocess
from pathlib import Path

import cv2
import numpy as np

RIG = """p f1 w880 h280 v120
i w640 h360 f0 v80 y-22 p0 r0 n"left.png"
i w640 h360 f0 v80 y22 p0 r0 n"right.png"
"""

LENS = """%YAML:1.0
---
image_width: 640
image_height: 360
camera_matrix: !!opencv-matrix
  rows: 3
  cols: 3
  dt: d
  data: [381.36, 0, 319.5, 0, 381.36, 179.5, 0, 0, 1]
distortion_coefficients: !!opencv-matrix
  rows: 1
  cols: 5
  dt: d
  data: [0, 0, 0, 0, 0]
"""

FLAT = "flat:h_fov=80:v_fov=50.53:w=640:h=360"
VIEWS = {
    "left": FLAT + ":yaw=-22",
    "right": FLAT + ":yaw=22",
    "dual": "dfisheye:h_fov=195:v_fov=195:w=1280:h=640",
}
ENCODE = ["-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "ultrafast", "-crf", "18"]


def draw_sphere(path: Path) -> None:
    """Patches of many sizes, whose corners a calibration can match."""
    random = np.random.default_rng(1)
    sphere = np.full((1024, 2048, 3), 128, np.uint8)
    for size in sorted(6 + random.exponential(10, 16000), reverse=True):
        corners = random.uniform((0, 0), (2048, 1024)) + random.normal(0, size / 2, (3, 2))
        colour = np.clip(random.uniform(30, 220) + random.normal(0, 25, 3), 0, 255)
        cv2.fillPoly(sphere, [corners.astype(np.int32)], colour.tolist(), cv2.LINE_AA)
    cv2.imwrite(str(path), sphere)


def make(folder: Path) -> None:
    def ffmpeg(*arguments: str) -> None:
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *arguments], cwd=folder, check=True)

    draw_sphere(folder / "sphere.png")
    for name, view in VIEWS.items():
        ffmpeg("-i", "sphere.png", "-vf", "v360=equirect:" + view, name + ".png")
        ffmpeg("-i", name + ".png", "-f", "lavfi", "-i", "anoisesrc=d=1:seed=1",
               "-vf", "format=yuv420p,loop=29:1,setpts=N/30/TB", "-r", "30", "-g", "15",
               "-frames:v", "30", *ENCODE, name + ".mp4")
    for name in ("left", "right"):
        (folder / name).mkdir()
        ffmpeg("-i", name + ".mp4", "-c", "copy", "-f", "segment", "-segment_time", "0.45",
               "-reset_timestamps", "1", "-segment_start_number", "1", name + "/GX%02d0042.MP4")
    (folder / "sphere.png").unlink()
    (folder / "rig.pto").write_text(RIG)
    (folder / "lens.yaml").write_text(LENS)
