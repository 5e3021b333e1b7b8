"""Runs rig-probe, whose path is in $CLS_RIG_PROBE."""

import os
import subprocess
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

SAMPLES = Path(__file__).parent / "samples"
DATA = Path(os.environ.get("CLS_TEST_DATA", "no-data"))
needs_data = unittest.skipUnless(DATA.is_dir(), "skipped: no test data")


def probe(step: int, **options: object) -> Array:
    """Gives [camera, row, column] of (x, y, inside, red, green, blue)."""
    words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    run = subprocess.run([os.environ["CLS_RIG_PROBE"], "--binary", f"--step={step}", *words],
                         capture_output=True, check=False)
    assert run.returncode == 0, run.stderr.decode()
    head, body = run.stdout.split(b"\n", 1)
    width, height, _, cameras = map(int, head.split())
    return np.frombuffer(body, np.float32).reshape(
        cameras, -(-height // step), -(-width // step), 6)


def grid(mapped: Array, step: int) -> Array:
    """The canvas's (x, y) for each point of one camera."""
    rows, columns = np.indices(mapped.shape[:2])
    return np.dstack([columns, rows]).astype(float) * step
