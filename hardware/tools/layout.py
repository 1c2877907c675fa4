"""Writes a frame as the numbers that the OpenSCAD model includes."""

import numpy as np
from numpy.typing import ArrayLike

from . import backdrop
from . import frame as sizes
from .frame import Frame
from .sitters import SITTERS
from .solids import Solid

PICTURED_SITTER = SITTERS[-1]


def layout_scad(frame: Frame) -> str:
    post = frame.camera_post
    numbers: dict[str, ArrayLike] = {
        "radius": frame.rig.radius,
        "bar": sizes.BAR,
        "cup_radius": sizes.CUP_RADIUS,
        "cup_depth": sizes.CUP_DEPTH,
        "aperture_radius": sizes.APERTURE_RADIUS,
        "sink_radius": sizes.SINK_RADIUS,
        "sink_length": sizes.SINK_LENGTH,
        "sleeve_width": sizes.SLEEVE_WIDTH,
        "sleeve_length": sizes.SLEEVE_LENGTH,
        "camera_width": sizes.CAMERA_WIDTH,
        "camera_post_top": [0, post.high[1], post.points[:, 2].mean()],
    }
    lamps = [
        _row(lamp.light.channel, lamp.polar, lamp.light.around, lamp.diffuser, lamp.sleeve)
        for lamp in (fixture.lamp for fixture in frame.fixtures)
    ]
    person = [PICTURED_SITTER.head(), *PICTURED_SITTER.body()]
    has_backdrop = frame.rig.backdrop_channel is not None
    panels = [backdrop.panel(PICTURED_SITTER.eye_height)] if has_backdrop else []
    lines = [
        "// Written by hardware/build from rig.toml: do not edit.",
        "// Millimeters from between the eyes: x to the picture's right, y up, z to the camera.",
        *(f"{name} = {_number(value)};" for name, value in numbers.items()),
        "\nCHANNEL = 0; POLAR = 1; AROUND = 2; DIFFUSER = 3; SLEEVE = 4;",
        _list("lamps", lamps),
        "\n// Boxes, as their low and high corners.",
        f"deck = {_box(frame.deck)};",
        f"camera = {_box(frame.camera)};",
        _list("bars", [_box(bar) for bar in frame.bars()]),
        _list("desk", [_box(piece) for piece in frame.desk(PICTURED_SITTER.eye_height)]),
        _list("backdrop", [_box(panel) for panel in panels]),
        f"\n// Hulls, as a radius and points: {PICTURED_SITTER.name}.",
        _list("sitter", [_row(solid.radius, solid.points) for solid in person]),
        _list("seat", [_row(0, solid.points) for solid in PICTURED_SITTER.seat()]),
    ]
    return "\n".join(lines) + "\n"


def _number(value: ArrayLike) -> str:
    array = np.asarray(value, float)
    # Adding zero turns -0 into 0.
    return _row(*array) if array.ndim else f"{array.round(2) + 0:g}"


def _row(*values: ArrayLike) -> str:
    return f"[{', '.join(map(_number, values))}]"


def _box(solid: Solid) -> str:
    return _row(solid.low, solid.high)


def _list(name: str, rows: list[str]) -> str:
    return f"{name} = [\n" + "".join(f"    {row},\n" for row in rows) + "];"
