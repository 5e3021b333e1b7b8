#!/usr/bin/python3
"""Draws blending.png, levels.png, exposure.png and views.png beside this file."""

import cv2
import numpy as np
from panels import Picture, draw

WIDTH, HEIGHT, OVERLAP = 330, 220, 224  # of a camera
PLAIN = "seam=straight exposure=false"


def landscape() -> Picture:
    """Ridges under an evening sky."""
    random = np.random.default_rng(4)
    width = 2 * WIDTH - OVERLAP
    rows = np.linspace(0, 1, HEIGHT)[:, None, None]
    picture = np.tile((1 - rows) * (190, 130, 80) + rows * (110, 190, 250), (1, width, 1))
    picture = picture.clip(0, 200).astype(np.uint8)
    cv2.circle(picture, (90, 62), 17, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
    for base, colour in (105, (150, 115, 105)), (140, (105, 95, 70)), (178, (55, 80, 45)):
        walk = np.cumsum(random.normal(0, 1.3, width))
        ridge = [(x, base + y) for x, y in enumerate(walk - walk.mean())]
        outline = np.array([*ridge, (width, HEIGHT), (0, HEIGHT)], np.int32)
        cv2.fillPoly(picture, [outline], colour, cv2.LINE_AA)
    return picture


if __name__ == "__main__":
    scene = landscape()
    # The right camera is a quarter brighter, and a little warmer.
    right = (scene[:, -WIDTH:] * (1.15, 1.25, 1.3)).clip(0, 255).astype(np.uint8)
    cameras = [[scene[:, :WIDTH]], [right]]
    draw("blending", cameras, OVERLAP, [f"levels=1 {PLAIN}", ""])
    draw("levels", cameras, OVERLAP, [f"levels={n} {PLAIN}" for n in (3, 0)])
    draw("exposure", cameras, OVERLAP, ["exposure=false", "exposure=true"])
    views = ["difference", "mask debug-level=4"]
    draw("views", cameras, OVERLAP, [f"exposure=false debug-view={view}" for view in views])
