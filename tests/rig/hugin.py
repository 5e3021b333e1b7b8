"""The layout of a project against Hugin's own nona and pano_trafo.

CLS_TEST_THOROUGH=1 also has nona render the large published projects, and generates more.
"""

import os
import random
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from probe import DATA, SAMPLES, Array, grid, needs_data, probe

THOROUGH = "CLS_TEST_THOROUGH" in os.environ
TOLERANCE = 0.02  # pixels
EDGE = 1.0  # nona decides what is seen by whole pixels

# Each f with the range of its field of view. A wide Thoby lens folds, and nona shows the ghost.
LENSES = {0: (40, 120), 1: (60, 300), 2: (120, 400), 3: (80, 200), 4: (60, 340), 8: (80, 220),
          10: (80, 250), 20: (30, 45), 21: (80, 330)}
OUTPUTS = {0: (60, 150), 1: (90, 360), 2: (90, 360), 3: (90, 340), 4: (90, 300), 5: (90, 360),
           11: (90, 360), 12: (90, 250), 14: (90, 179), 15: (90, 340), 16: (90, 250),
           19: (90, 150), 20: (90, 200)}


def pto(output: str, images: list[str], rest: str = "") -> str:
    lines = "".join(f'i {image} n"{i}.tif"\n' for i, image in enumerate(images))
    return f'# hugin project file\n#hugin_ptoversion 2\np {output} n"TIFF_m"\nm i5\n{lines}{rest}'


def random_image(rng: random.Random, lens: int) -> str:
    width, height = rng.randint(90, 160), rng.randint(90, 160)
    spans = {"y": 60, "p": 50, "r": 180, "a": 0.02, "b": 0.08, "c": 0.03, "d": 9, "e": 9}
    if rng.random() < 0.5:
        spans |= {"g": 8, "t": 8}
    if rng.random() < 0.3:
        spans |= {"TrX": 0.3, "TrY": 0.3, "TrZ": 0.3, "Tpy": 40, "Tpp": 40}
    words = [f"w{width} h{height} f{lens} v{rng.uniform(*LENSES[lens])}"]
    words += [f"{key}{rng.uniform(-span, span)}" for key, span in spans.items()]
    if rng.random() < 0.6:
        left, right, top, bottom = (rng.randint(-10, 25) for _ in range(4))
        words.append(f"S{left},{width - right},{top},{height - bottom}")
    return " ".join(words)


def random_output(rng: random.Random, projection: int) -> str:
    width, height = rng.randint(150, 220), rng.randint(70, 130)
    if projection == 4:
        width += width % 2  # nona loses a pixel that lies exactly on this projection's axis
    line = f"f{projection} w{width} h{height} v{rng.uniform(*OUTPUTS[projection])}"
    if projection == 19:
        line += f' P"{rng.randint(0, 150)} {rng.randint(-100, 100)} {rng.randint(-100, 100)}"'
    if rng.random() < 0.5:
        line += f" S{rng.randint(0, 30)},{width - rng.randint(0, 30)},7,{height - 12}"
    return line


def output_crop(text: str) -> tuple[int, int]:
    """Its left and top."""
    found = re.search(r"^p .* S(\d+),(\d+),(\d+),(\d+)", text, re.M)
    return (int(found[1]), int(found[3])) if found else (0, 0)


def small_output(text: str) -> str:
    """The same project on an uncropped canvas that nona renders quickly."""
    def shrink(line: re.Match[str]) -> str:
        return re.sub(r" [whS]\d\S*", "", line[0]).replace("p ", "p w600 h300 ", 1)
    return re.sub(r"^p .*", shrink, text, flags=re.M)


def picture_sizes(text: str) -> list[tuple[int, int]]:
    found = re.findall(r"^(?:i w|#-imgfile )(\d+) h?(\d+)", text, re.M)
    return [(int(width), int(height)) for width, height in found]


def cut_to_crops(text: str) -> tuple[str, list[tuple[int, int]]]:
    """PTGui's lenses refer to their crops, which Hugin ignores. So Hugin gets a project of pictures
    that are cut to the crops. The list has each picture's left and top."""
    corners: list[tuple[int, int]] = []

    def cut(image: re.Match[str]) -> str:
        left, right, top, bottom = map(int, image.groups()[1:])
        corners.append((left, top))
        return f"#-imgfile {right - left} {bottom - top}{image[1]}"
    cropped = r"^#-imgfile \d+ \d+(.*\n(?:#.*\n)*o .*) C(-?\d+),(-?\d+),(-?\d+),(-?\d+)"
    return re.sub(cropped, cut, text, flags=re.M), corners


def coordinates(size: tuple[int, int]) -> Array:
    rows, columns = np.indices(size[::-1], np.float32)
    return np.dstack([columns / size[0], rows / size[1], rows * 0])


class Hugin(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.folder / "rig.pto"
        self.worst = 0.0

    def tearDown(self) -> None:
        print(f"{self.id()}: at most {self.worst:.4f} px off")

    def render(self, text: str, pictures: Iterable[Array]) -> list[Array]:
        """nona's remapped pictures, as RGBA within the output's crop."""
        names: list[Path] = []
        for picture in pictures:
            names.append(self.folder / f"{len(names)}.tif")
            cv2.imwrite(str(names[-1]), picture[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        plain = re.sub(r'^(p .*)n"[^"]*"', r'\1n"TIFF_m c:NONE"', text, flags=re.M)
        (self.folder / "nona.pto").write_text(re.sub(r"^m .*", "m i5", plain, flags=re.M))
        subprocess.run(["nona", "-o", "out", "nona.pto", *names], cwd=self.folder, check=True,
                       capture_output=True)
        layers = []
        for i in range(len(names)):
            path = self.folder / f"out{i:04}.tif"
            layer = cv2.imread(str(path), cv2.IMREAD_UNCHANGED) if path.exists() else None
            path.unlink(missing_ok=True)
            layers.append(np.zeros((1, 1, 4)) if layer is None else
                          layer[..., [2, 1, 0, 3]])
        return layers

    def check_distance(self, ours: Array, theirs: Array) -> None:
        distance = float(np.linalg.norm(ours - theirs, axis=-1).max(initial=0))
        self.worst = max(self.worst, distance)
        self.assertLess(distance, TOLERANCE)

    def check_with_nona(self, text: str) -> None:
        """Has nona remap pictures that hold their own coordinates."""
        self.project.write_text(text)
        sizes = picture_sizes(text)
        unlit = re.sub(r" (E|Eev|Er|Eb|V[a-dxym]|R[a-e])[-=\d]\S*", "", text)
        layers = self.render(re.sub(r"^([io]) ", r"\1 Rt1 ", unlit, flags=re.M),
                             map(coordinates, sizes))
        mapped = probe(1, rig=self.project)
        compared = 0
        for i, (ours, theirs) in enumerate(zip(mapped, layers, strict=True)):
            with self.subTest(image=i, project=text[:3000]):
                seen = np.broadcast_to(theirs[..., 3] > 0, ours.shape[:2])
                inside = ours[..., 2]
                self.assertEqual(np.count_nonzero((inside > EDGE) & ~seen), 0, "nona shows less")
                self.assertEqual(np.count_nonzero(~(inside > -EDGE) & seen), 0, "nona shows more")
                well_inside = (inside > 2) & seen
                if well_inside.any():
                    self.check_distance(ours[well_inside, :2], theirs[well_inside, :2] * sizes[i])
                    compared += int(well_inside.sum())
        self.assertGreater(compared, 500)

    def check_with_pano_trafo(self, path: Path) -> None:
        step = 23
        text, corners = cut_to_crops(path.read_text())
        theirs = self.folder / "trafo.pto"
        theirs.write_text(text)
        for i, ours in enumerate(probe(step, rig=path)):
            seen = ours[..., 2] > 0
            points = grid(ours, step)[seen] + output_crop(text)
            run = subprocess.run(["pano_trafo", "-r", theirs, str(i)], text=True, check=True,
                                 input="".join(f"{x} {y}\n" for x, y in points),
                                 capture_output=True)
            self.assertGreater(len(points), 5)
            self.check_distance(ours[seen, :2] - (corners[i] if corners else 0),
                                np.loadtxt(run.stdout.splitlines()))

    def test_every_lens_in_every_projection(self) -> None:
        rng = random.Random(4)
        for projection in list(OUTPUTS) * (20 if THOROUGH else 1):
            self.check_with_nona(pto(random_output(rng, projection),
                                     [random_image(rng, lens) for lens in LENSES]))

    def test_masks_of_every_kind(self) -> None:
        images = ["w120 h90 f0 v60 y-10 p0 r0 j0", "w120 h90 f0 v61 y=0 p=0 r=0 j=0",
                  "w120 h90 f0 v=0 y12 p4 r9 j0", "w120 h90 f3 v70 y0 p-9 r0 j0"]
        star = "70 15 88 75 40 38 100 38 52 75"
        for kind in range(5):
            self.check_with_nona(pto("f2 w240 h160 v100", images, f'k i0 t{kind} p"{star}"\n'))

    def test_long_mask(self) -> None:
        turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
        radius = 30 + 10 * np.sin(7 * turn)
        outline = " ".join(f"{60 + x} {45 + y}" for x, y in
                           zip(radius * np.cos(turn), radius * np.sin(turn)))
        self.check_with_nona(pto("f0 w200 h160 v70", ["w120 h90 f0 v60 y0 p0 r20"],
                                 f'k i0 t0 p"{outline}"\n'))

    def test_sample(self) -> None:
        self.check_with_pano_trafo(SAMPLES / "hugin.pto")

    def test_hugin_reads_what_we_write(self) -> None:
        for name in ("hugin.pto", "ptgui.pts"):
            self.project.write_bytes(subprocess.check_output(
                [os.environ["CLS_RIG_PROBE"], "--rewrite", f"--rig={SAMPLES / name}"]))
            np.testing.assert_array_equal(probe(23, rig=self.project),
                                          probe(23, rig=SAMPLES / name))
            self.check_with_pano_trafo(self.project)

    def test_wide_thoby_lens(self) -> None:
        self.project.write_text(pto("f2 w720 h360 v360", ["w300 h200 f20 v200 y20 p10 r5"]))
        self.check_with_pano_trafo(self.project)

    def test_vignetting_exposure_and_white_balance(self) -> None:
        """Exact for linear pictures, and close at middle grey for Hugin's usual response."""
        lit = "w160 h120 f0 v50 y0 p0 r0 Eev9.8 Er1.1 Eb0.9 Vm5 Va1 Vb-0.3 Vc0.1 Vd-0.05 Vx9 Vy-6"
        for response, tolerance in ((" Rt1", 0.001), ("", 0.03)):
            text = pto("f0 w160 h120 v50 E10", [lit + response])
            self.project.write_text(text)
            theirs = self.render(text, [np.full((120, 160, 3), 28000, np.uint16)])[0]
            np.testing.assert_allclose(probe(1, rig=self.project)[0, ..., 3:],
                                       theirs[..., :3] / 28000, rtol=tolerance)

    @needs_data
    def test_published_projects(self) -> None:
        paths = sorted(DATA.glob("pto/*/*.pt[os]"))
        self.assertGreater(len(paths), 0)
        for path in paths:
            with self.subTest(project=path.name):
                self.check_with_pano_trafo(path)
                text = cut_to_crops(path.read_text())[0]
                if THOROUGH or sum(w * h for w, h in picture_sizes(text)) < 1e6:
                    self.check_with_nona(small_output(text))


if __name__ == "__main__":
    unittest.main()
