#!/usr/bin/python3
"""Draws seams.png beside this file. Run it through `meson devenv`."""

import cv2
import numpy as np
from panels import Picture, draw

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


if __name__ == "__main__":
    shifts = [PARALLAX // 2, -PARALLAX // 2]
    draw("seams", [[view(x + shift) for x in WAY] for shift in shifts], WIDTH, PANELS)
