"""The people and seats that the dome must fit: upright, with their hands in their laps."""

from dataclasses import dataclass

import numpy as np

from .solids import Solid, about, box, hull, rim

# Dimensions of the adult wheelchair in the 1991 ADA Standards, Figure A3.
WHEELCHAIR_EYES = (1090, 1295)
WHEELCHAIR_SEAT = 485
WHEELCHAIR_WIDTH = 660
ARMREST_HEIGHT = 760
LAP_ABOVE_SEAT = 200

STOOL_SEAT = 450
# The eye heights that the desk's travel reaches.
EYE_RANGE = (WHEELCHAIR_EYES[0], 1400)

# Forehead, an eye, a cheek, the mouth and the chin. The other eye and cheek mirror these.
FACE = np.array([[0, 50, 5], [32, 0, -5], [60, -45, -25], [0, -68, 10], [0, -115, 0]], float)


@dataclass(frozen=True)
class Build:
    """Round figures, meant to bracket most adults."""

    name: str
    head_breadth: int
    shoulder_breadth: int
    shoulders_below_eyes: int
    chest_breadth: int
    chest_depth: int
    hip_breadth: int
    back_behind_eyes: int


SMALL = Build("small", 140, 400, 160, 260, 220, 360, 200)
LARGE = Build("large", 170, 570, 180, 340, 300, 440, 240)


@dataclass(frozen=True)
class Sitter:
    build: Build
    eye_height: int
    in_wheelchair: bool

    @property
    def name(self) -> str:
        seat = "wheelchair" if self.in_wheelchair else "stool"
        return f"{self.build.name}, {seat}, eyes at {self.eye_height}"

    @property
    def seat_y(self) -> float:
        return (WHEELCHAIR_SEAT if self.in_wheelchair else STOOL_SEAT) - self.eye_height

    def head(self) -> Solid:
        radius = self.build.head_breadth / 2
        front, crown, chin = 15 - radius, 125 - radius, radius - 125
        return hull("head", [(0, crown, front), (0, crown, radius - 200), (0, chin, front)], radius)

    def body(self) -> list[Solid]:
        """Everything below the head."""
        build, back, seat = self.build, -self.build.back_behind_eyes, self.seat_y
        top, outside, lap = -build.shoulders_below_eyes, build.shoulder_breadth / 2, seat + 100
        shoulder = (outside - 60, top - 60, back + 110)
        elbow = (outside - 50, 0.7 * seat, back + 130)
        hand = (80, seat + LAP_ABOVE_SEAT + 20, back + 450)
        hip, knee = (build.hip_breadth / 2 - 100, lap, back + 100), (110, lap, back + 560)
        heel, toe = [(110, 140 - self.eye_height, back + z) for z in (640, 860)]
        side = [
            hull("shoulder", [(0, top - 40, back + 110), shoulder], 60),
            hull("upper arm", [shoulder, elbow], 50),
            hull("forearm", [elbow, hand], 40),
            hull("thigh", [hip, knee], LAP_ABOVE_SEAT / 2),
            hull("shin", [knee, heel], 60),
            hull("shoe", [heel, toe], 60),
        ]
        neck = hull("neck", [(0, -80, -100), (0, top - 40, back + 110)], 55)
        return [neck, self._torso(), *_both_sides(side)]

    def seat(self) -> list[Solid]:
        back, floor, seat = -self.build.back_behind_eyes, -self.eye_height, self.seat_y
        cushion = box("seat", about(0, 460), (seat - 50, seat), (back, back + 430))
        if not self.in_wheelchair:
            return [cushion, box("seat", about(0, 60), (floor, seat), about(back + 215, 60))]
        outside, armrest = WHEELCHAIR_WIDTH / 2, floor + ARMREST_HEIGHT
        wheel = rim(np.array([outside, floor + 305, back]), np.array([1.0, 0, 0]), 300)
        side = [
            hull("wheel", wheel).swept([-50, 0, 0]),
            box("armrest", (240, 295), (armrest - 30, armrest), (back, back + 380)),
            box("armrest", (240, 260), (seat, armrest), (back, back + 380)),
            box("backrest", (0, 230), (seat, floor + 915), (back - 30, back)),
            box("footrest", (0, 228), (floor + 50, floor + 80), (back + 560, back + 760)),
        ]
        return [cushion, *_both_sides(side)]

    def solids(self) -> list[Solid]:
        return [self.head(), *self.body(), *self.seat()]

    def _torso(self) -> Solid:
        build, rounding = self.build, 50
        top, back = -build.shoulders_below_eyes, rounding - build.back_behind_eyes
        levels = [
            (top - rounding, build.chest_breadth, 0.6 * build.chest_depth),
            (top - 190, build.chest_breadth, build.chest_depth),
            (self.seat_y + rounding, build.hip_breadth, build.chest_depth),
        ]
        corners = [
            (x, y, z)
            for y, breadth, depth in levels
            for x in about(0, breadth - 2 * rounding)
            for z in (back, back + depth - 2 * rounding)
        ]
        return hull("chest", corners, rounding)


def _both_sides(side: list[Solid]) -> list[Solid]:
    return [*side, *(solid.mirrored() for solid in side)]


SITTERS = (
    Sitter(SMALL, 1130, in_wheelchair=False),
    Sitter(LARGE, 1310, in_wheelchair=False),
    Sitter(SMALL, WHEELCHAIR_EYES[0], in_wheelchair=True),
    Sitter(LARGE, WHEELCHAIR_EYES[1], in_wheelchair=True),
)
