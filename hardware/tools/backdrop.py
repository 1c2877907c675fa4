"""The light panel behind the sitter: whether it fills the picture, and what it adds to the sweep.

It stands on castors, and is rolled in once the sitter is seated.
"""

from collections.abc import Iterator

import numpy as np

from .fit import MIN_CLEARANCE, PICTURE_HEIGHT, PICTURE_WIDTH
from .frame import Frame
from .sitters import EYE_RANGE, SITTERS
from .solids import Gap, Solid, about, box, least_gap

# An A0 panel, upright.
WIDTH, HEIGHT, THICKNESS = 841, 1189, 30
BEHIND_EYES = 700
CENTER_ABOVE_FLOOR = 1245
# Unlit: a diffuser of 0.6, seen in and out through a tint that passes 0.4.
REFLECTANCE = 0.6 * 0.4**2
# The share of a lamp's light that the unlit panel may throw back on the face.
MOST_BOUNCE = 0.01


def panel(eye_height: float) -> Solid:
    y, z = about(CENTER_ABOVE_FLOOR - eye_height, HEIGHT), (-BEHIND_EYES - THICKNESS, -BEHIND_EYES)
    return box("backdrop", about(0, WIDTH), y, z)


def margin(frame: Frame) -> float:
    """How far the panel reaches past the picture's edges, at the worst eye height."""
    spread = 1 + BEHIND_EYES / frame.rig.camera_distance
    off_center = max(abs(CENTER_ABOVE_FLOOR - eyes) for eyes in EYE_RANGE)
    across, up = WIDTH - spread * PICTURE_WIDTH, HEIGHT - spread * PICTURE_HEIGHT - 2 * off_center
    return min(across, up) / 2


def clearance() -> Gap:
    return min(least_gap(sitter.solids(), [panel(sitter.eye_height)]) for sitter in SITTERS)


def bounce(frame: Frame) -> float:
    """The most that the unlit panel adds to the side of a face, as a share of a lamp's own light.

    The front of a face cannot see the panel at all. The head's shadow on the panel is left out.
    """
    steps = (np.arange(40) + 0.5) / 40 - 0.5
    x, y = np.meshgrid(steps * WIDTH, steps * HEIGHT)
    points = np.stack([x, y, np.full_like(x, -BEHIND_EYES)], axis=-1)
    area = WIDTH * HEIGHT / x.size
    # The form factor from each patch to a surface at the eyes that faces sideways.
    seen = x.clip(min=0) * BEHIND_EYES * area / (np.pi * (points**2).sum(axis=-1) ** 2)
    shares = []
    for lamp in (fixture.lamp.diffuser for fixture in frame.fixtures):
        rays = lamp - points
        distance = np.linalg.norm(rays, axis=-1)
        leaving = (rays @ lamp / (distance * frame.rig.radius)).clip(min=0)
        arriving = (rays[..., 2] / distance).clip(min=0)
        light = leaving * arriving * (frame.rig.radius / distance) ** 2
        shares.append(REFLECTANCE * float((light * seen).sum()))
    return max(shares)


def faults(frame: Frame) -> Iterator[str]:
    if frame.rig.backdrop_channel is None:
        return
    if margin(frame) < 0:
        yield "the backdrop does not fill the picture: enlarge it, or move the camera back"
    if (tightest := clearance()).mm < MIN_CLEARANCE:
        yield f"the backdrop is {tightest.mm:.0f} mm from the {tightest.first}: move it back"
    if bounce(frame) > MOST_BOUNCE:
        yield "the backdrop throws light on the face in the sweep: darken its tint"
