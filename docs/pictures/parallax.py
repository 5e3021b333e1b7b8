#!/usr/bin/python3
"""Draws parallax.png beside this file. Run it through `meson devenv`."""

import cv2
import numpy as np
from panels import Picture, draw

WIDTH, HEIGHT = 256, 240
MARGIN = 16
WALL_SHIFT, SIGN_SHIFT = 3, 7  # half of the parallax of each
PANELS = ["feather=200 parallax=false", "feather=200 parallax=true"]


def wall() -> Picture:
    """Stones of many sizes and shades."""
    random = np.random.default_rng(1)
    picture = np.full((HEIGHT, WIDTH + 2 * MARGIN, 3), 90, np.uint8)
    for y in range(0, HEIGHT, 16):
        x = 0
        while x < picture.shape[1]:
            length, shade = int(random.integers(14, 40)), int(random.integers(130, 200))
            colour = (shade - 25, shade, shade + 20)
            cv2.rectangle(picture, (x + 1, y + 1), (x + length - 2, y + 14), colour, cv2.FILLED)
            x += length
    return picture


def view(side: int) -> Picture:
    """A sign before the wall, from the left camera (1) or the right one (-1)."""
    picture = np.roll(wall(), side * WALL_SHIFT, axis=1)[:, MARGIN:-MARGIN].copy()
    x, white = WIDTH // 2 + side * SIGN_SHIFT, (255, 255, 255)
    cv2.rectangle(picture, (x - 68, 72), (x + 68, 168), (130, 70, 20), cv2.FILLED)
    for text, y in ("NORTH", 112), ("GATE 4", 152):
        cv2.putText(picture, text, (x - 56, y), cv2.FONT_HERSHEY_DUPLEX, 1, white, 2, cv2.LINE_AA)
    return picture


if __name__ == "__main__":
    draw("parallax", [[view(1)], [view(-1)]], WIDTH, PANELS)
