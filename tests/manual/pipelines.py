"""Runs what is in pipelines/ as a user would, and looks at the results.

Usage: pipelines.py SOURCE_ROOT BUILD_ROOT [unittest's arguments]
"""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import inputs

EXAMPLES = Path(sys.argv[1]).resolve() / "pipelines"
BUILD = Path(sys.argv[2]).resolve()
WALKWAY = Path(os.environ.get("CLS_TEST_DATA", "")).resolve() / "video/walkway-stereo"


def read_frames(path: Path) -> list[Any]:
    """As a player that knows nothing of GStreamer sees them."""
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames


def mean_difference(a: Any, b: Any) -> float:
    return float(np.mean(cv2.absdiff(a, b)))


class Examples(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        inputs.make(cls.folder)

    def start(self, *command: Any, **variables: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(command, cwd=self.folder, env=os.environ | variables, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)

    def film(self, example: str, *arguments: Any) -> list[Any]:
        name = f'- "{self.id()}" ! \\.mp4'
        result = self.start(EXAMPLES / example, name, *arguments)
        self.assertEqual(result.returncode, 0, result.stdout)
        return read_frames(self.folder / name)

    def assert_one_error(self, result: "subprocess.CompletedProcess[str]", text: str) -> None:
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stdout.count("ERROR: from element"), 1, result.stdout)
        self.assertIn(text, result.stdout)
        self.assertFalse((self.folder / "never.mp4").exists())

    def test_blend_pair_makes_its_own_input(self) -> None:
        frames = self.film("blend-pair")
        self.assertEqual((len(frames), *frames[0].shape), (60, 360, 1024, 3))

    @unittest.skipUnless(WALKWAY.is_dir(), "there is no test data")
    def test_blend_pair_joins_two_real_recordings(self) -> None:
        left, right = sorted(WALKWAY.glob("*.mp4"))
        frames = self.film("blend-pair", left, right, "1256")
        self.assertEqual((len(frames), *frames[0].shape), (120, 800, 1304, 3))
        for number, frame in list(enumerate(read_frames(left)))[::17]:
            self.assertLess(mean_difference(frames[number][:, :200], frame[:, :200]), 8)

    def test_stitch_rig_makes_its_own_input(self) -> None:
        frames = self.film("stitch-rig")
        self.assertEqual((len(frames), *frames[0].shape), (30, 272, 1280, 3))

    def test_stitch_rig_agrees_with_the_scene(self) -> None:
        frames = self.film("stitch-rig", "rig.pto", "left.mp4", "right.mp4")
        # The cylinder's columns and rows as rays, seen by the left camera.
        radius, focal = 880 / np.radians(120), 381.36
        columns, rows = np.meshgrid(np.arange(500.0) - 439.5, np.arange(280.0) - 139.5)
        angle = columns / radius + np.radians(22)
        x, y = 319.5 + focal * np.tan(angle), 179.5 + focal * rows / radius / np.cos(angle)
        expected = cv2.remap(read_frames(self.folder / "left.mp4")[0], x.astype(np.float32),
                             y.astype(np.float32), cv2.INTER_LINEAR)
        self.assertEqual(len(frames), 30)
        self.assertLess(mean_difference(frames[0][:, :500], expected), 6)

    def test_live_pair_outlasts_a_camera(self) -> None:
        last = self.film("live-pair")[-1]
        self.assertGreater(last[:, :640].max(), 200)
        self.assertLess(last[:, 640:].max(), 16)

    def test_live_pair_takes_uris(self) -> None:
        uris = [(self.folder / name).as_uri() for name in ("left.mp4", "right.mp4")]
        self.assertEqual(self.film("live-pair", *uris, "256")[0].shape, (360, 1024, 3))

    def test_embed_prints_gains_and_the_end_of_a_camera(self) -> None:
        result = self.start(BUILD / "pipelines/embed")
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertRegex(result.stdout, r"512x180, luma 1[01]\d to 1[01]\d\n"
                         r"camera 0: green gain 1\.1\d\ncamera 1: green gain 0\.[89]\d\n"
                         r"sink_1: ended\n")

    def test_own_context_reads_the_frames_on_the_device(self) -> None:
        result = self.start(BUILD / "pipelines/own-context")
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertEqual(result.stdout, "brightest luma: 235\n" * 3)

    def test_a_file_is_not_overwritten(self) -> None:
        before = (self.folder / "rig.pto").read_bytes()
        self.assertIn("exists", self.start(EXAMPLES / "blend-pair", "rig.pto").stdout)
        self.assertEqual((self.folder / "rig.pto").read_bytes(), before)

    def test_too_wide_an_overlap_is_one_error(self) -> None:
        result = self.start(EXAMPLES / "blend-pair", "never.mp4", "left.mp4", "right.mp4", "5000")
        self.assert_one_error(result, "overlap 5000 is wider than sink_0 (640 px)")

    def test_no_driver_is_one_error(self) -> None:
        result = self.start(EXAMPLES / "blend-pair", "never.mp4", OCL_ICD_VENDORS="left")
        self.assert_one_error(result, "no OpenCL driver")

    def test_too_little_device_memory_is_one_error(self) -> None:
        if "pthread" not in self.start("clstitch", "devices").stdout:
            self.skipTest("only PoCL's memory can be limited")
        camera = ["videotestsrc", "!", "video/x-raw,format=RGBA", "!"]
        result = self.start(
            "gst-launch-1.0", "clblend", "name=b", "device=pthread", "overlap=64", "merge-x=32000",
            "sink_1::ypos=32000", "!", "fakesink", *camera, "b.sink_0", *camera, "b.sink_1",
            POCL_MEMORY_LIMIT="1")
        self.assert_one_error(result, "MiB")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
