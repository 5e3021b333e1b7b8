"""The lens models and their files against OpenCV."""

import json
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np
import yaml  # type: ignore

from probe import DATA, SAMPLES, Array, grid, needs_data, probe

TOLERANCE = 0.002  # pixels
PINHOLE, FISHEYE = 1, 2
STEP = 20
MATRIX = np.array([[400.0, 0, 317], [0, 405, 243], [0, 0, 1]])


def project(rays: Array, matrix: Array, coefficients: Array, model: int) -> Array:
    still, points = np.zeros(3), np.ascontiguousarray(rays.reshape(1, -1, 3))
    function = cv2.fisheye.projectPoints if model == FISHEYE else cv2.projectPoints
    return np.asarray(function(points, still, still, matrix, coefficients)[0]).reshape(-1, 2)


def stored(path: Path, *keys: str) -> list[Array]:
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    return [storage.getNode(key).mat() for key in keys]


def sphere(mapped: Array, step: int) -> Array:
    """The rays of a 720 by 360 equirectangular canvas."""
    right, down = np.radians((grid(mapped, step) - (359.5, 179.5)) / 2).transpose(2, 0, 1)
    return np.dstack([np.sin(right) * np.cos(down), np.sin(down), np.cos(right) * np.cos(down)])


class OpenCV(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.worst = 0.0

    def tearDown(self) -> None:
        print(f"{self.id()}: at most {self.worst:.4f} px off")

    def check_distance(self, ours: Array, theirs: Array) -> None:
        self.assertGreater(len(ours), 100)
        self.worst = max(self.worst, float(np.linalg.norm(ours[:, :2] - theirs, axis=-1).max()))
        self.assertLess(self.worst, TOLERANCE)

    def check(self, path: Path, matrix: Array, coefficients: Array, model: int,
              **options: int) -> None:
        """The undistorted picture, with a wide margin around it."""
        moved = matrix + [[0, 0, 400], [0, 0, 300], [0, 0, 0]]
        module = cv2.fisheye if model == FISHEYE else cv2
        size = (int(2 * moved[0, 2]), int(2 * moved[1, 2]))
        ours = probe(STEP, lens=path, homography="1 0 400 0 1 300 0 0 1", width=size[0],
                     height=size[1], **options)[0]
        maps = module.initUndistortRectifyMap(matrix, coefficients, np.eye(3), moved, size,
                                              cv2.CV_32FC1)
        theirs = np.dstack(maps)[::STEP, ::STEP]
        seen = ours[..., 2] >= 0
        with self.subTest(file=path.name, **options):
            self.check_distance(ours[seen], theirs[seen])
            # No fold may be found where there is none.
            offset = (grid(ours, STEP) - moved[:2, 2]) / matrix[:2, 2]
            self.assertTrue(seen[np.linalg.norm(offset, axis=-1) < 0.7].all())

    def test_every_count_of_coefficients_in_every_syntax(self) -> None:
        every = np.array([-0.2, 0.05, 1e-3, -2e-3, 0.01, 0.1, -0.02, 0.003, 2e-3, -1e-3, 1e-3,
                          3e-4, 0.02, -0.03])
        for suffix in ("yml", "xml", "json"):
            for count, model in [(4, FISHEYE), *((n, PINHOLE) for n in (4, 5, 8, 12, 14))]:
                path = self.folder / f"{count}-{model}.{suffix}"
                storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
                storage.write("K", MATRIX)
                storage.write("D", every[:count])
                storage.release()
                self.check(path, MATRIX, every[:count], model, lens_model=model * (count == 4))

    def test_a_pose_turns_the_lens_as_hugin_would(self) -> None:
        path = SAMPLES / "opencv.yml"
        matrix, coefficients = stored(path, "camera_matrix", "distortion_coefficients")
        ours = probe(3, lens=path, yaw=70, pitch=25, roll=-10, fov=360, width=720, height=360)[0]
        yaw, pitch, roll = (cv2.Rodrigues(np.radians(turn))[0] for turn in
                            ([0, 70, 0], [25, 0, 0], [0, 0, -10]))
        rays, seen = sphere(ours, 3) @ (yaw @ pitch @ roll), ours[..., 2] >= 0
        self.assertTrue((rays[seen, 2] > 0).all())
        self.check_distance(ours[seen], project(rays[seen], matrix, coefficients, PINHOLE))

    def check_unified(self, ours: Array, rays: Array, matrix: Array, xi: float,
                      coefficients: Array) -> None:
        seen = ours[..., 2] >= 0
        still = np.zeros(3)
        theirs = cv2.omnidir.projectPoints(rays[seen].reshape(1, -1, 3), still, still, matrix, xi,
                                           coefficients)[0]
        self.check_distance(ours[seen], theirs.reshape(-1, 2))

    def check_camchain(self, path: Path) -> None:
        turn = np.eye(3)
        cameras = yaml.safe_load(path.read_text()).values()
        for camera, ours in zip(cameras, probe(3, rig=path, fov=360, width=720, height=360)):
            turn = np.array(camera.get("T_cn_cnm1", np.eye(4)))[:3, :3] @ turn
            rays = sphere(ours, 3) @ turn.T
            *shape, fx, fy, cx, cy = camera["intrinsics"]
            matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
            coefficients = np.array(camera["distortion_coeffs"] or [0.0] * 4)
            seen = ours[..., 2] >= 0
            if camera["camera_model"] == "pinhole":
                seen &= rays[..., 2] > 0  # OpenCV's fisheye ends there
                self.check_distance(ours[seen], project(rays[seen], matrix, coefficients, FISHEYE))
            elif camera["camera_model"] == "omni":
                self.check_unified(ours, rays, matrix, shape[0], coefficients)
            else:
                # The double sphere is the unified model, applied to the ray moved along the axis.
                xi, alpha = shape
                matrix[:2, :2] /= 1 - alpha
                self.check_unified(ours, rays + (0, 0, xi), matrix, alpha / (1 - alpha),
                                   coefficients)

    def test_camchain(self) -> None:
        self.check_camchain(SAMPLES / "camchain.yaml")

    @needs_data
    def test_published_opencv_files(self) -> None:
        samples = DATA / "calibration/opencv-samples"
        for path in (samples / "left_intrinsics.yml", samples / "tutorial_camera_charuco.yml"):
            matrix, coefficients = stored(path, "camera_matrix", "distortion_coefficients")
            self.check(path, matrix, coefficients, PINHOLE)
        for i in range(2):
            matrix, coefficients = stored(samples / "intrinsics.yml", f"M{i + 1}", f"D{i + 1}")
            self.check(samples / "intrinsics.yml", matrix, coefficients, PINHOLE, lens_index=i)
        path = DATA / "calibration/opencv-xml-rig/calib_data.xml"
        for i in range(10):
            self.check(path, stored(path, f"Camera{i + 1}_Matrix_K")[0], np.zeros(5), PINHOLE,
                       lens_index=i)
        for side in ("front", "back", "left", "right"):
            path = DATA / f"fisheye/surround-car/{side}.yaml"
            matrix, coefficients = stored(path, "camera_matrix", "dist_coeffs")
            self.check(path, matrix, coefficients, FISHEYE, lens_model=FISHEYE)

    @needs_data
    def test_published_ros_and_kalibr_files(self) -> None:
        paths = sorted(DATA.glob("calibration/ros-*/*.yaml"))
        self.assertGreater(len(paths), 0)
        for path in paths:
            file = yaml.safe_load(path.read_text())
            if "cam0" in file:
                self.check_camchain(path)
                continue
            self.check(path, np.reshape(file["camera_matrix"]["data"], (3, 3)),
                       np.array(file["distortion_coefficients"]["data"]),
                       FISHEYE if file["distortion_model"] == "equidistant" else PINHOLE)

    @needs_data
    def test_published_files_of_other_programs(self) -> None:
        path = DATA / "video/walkway-stereo/calib.json"
        for i, (_, camera) in enumerate(json.loads(path.read_text())["cameraData"]):
            self.check(path, np.array(camera["intrinsicMatrix"]),
                       np.array(camera["distortionCoeff"]), PINHOLE, lens_index=i)
        for side in ("front", "back"):
            path = DATA / f"fisheye/theta-table/{side}.yaml"
            file = yaml.safe_load(path.read_text())
            lens, terms = file["pinhole"], file["radial_tangential"]
            matrix = np.array([[lens["fx"], 0, lens["cx"]], [0, lens["fy"], lens["cy"]], [0, 0, 1]])
            ours = probe(3, lens=path, fov=360, width=720, height=360)[0]
            self.check_unified(ours, sphere(ours, 3), matrix, file["mirror_offset"],
                               np.array([*terms["radial"], terms["t1"], terms["t2"]], float))


if __name__ == "__main__":
    unittest.main()
