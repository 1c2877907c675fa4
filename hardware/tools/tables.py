"""Writes the pages that hold a frame's figures: positions.md and fit.md."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields, replace

import numpy as np

from . import backdrop, fit
from .frame import BAR, BESIDE_LENS, DECK_NEAR, DECK_TOP, Fixture, Frame, design
from .rig import Rig
from .sitters import EYE_RANGE, LARGE, SITTERS, SMALL, WHEELCHAIR_EYES, Build, Sitter
from .solids import Gap, Solid, least_gap

WRITTEN = "`hardware/build` writes this page from `rig.toml`. Lengths are in millimeters."
# Where Yale B has its two flashes nearest to the paper's low lights.
RAISED_POLAR, RAISED_AROUND = 74, 127


def positions_page(frame: Frame) -> str:
    lens = np.array([0, 0, frame.rig.camera_distance])
    places = [
        (
            lamp.name,
            f"{lamp.light.polar:g}, {lamp.light.around:g}",
            *_on_tape(frame, lamp.diffuser),
            round(np.linalg.norm(lamp.diffuser - lens)),
        )
        for lamp in (fixture.lamp for fixture in frame.fixtures)
    ]
    places += [
        ("lens", "", *_on_tape(frame, lens), 0),
        ("between the eyes", "", *_on_tape(frame, np.zeros(3)), round(lens[2])),
    ]
    deck = frame.deck.high - frame.deck.low
    return f"""# Positions and cut list

{WRITTEN}

## Lamps

Measure to the middle of each diffuser's face, from the deck's top corner at the sitter's right
hand. *Across* runs along the near edge, *up* is above the deck, and *out* is from the near edge
toward the sitter. The distance to the lens is a cross-check. Every diffuser is
{frame.rig.radius:g} from the eyes, where {np.radians(frame.rig.radius):.0f} makes one degree.

{_table(["", "Polar, around", "Across", "Up", "Out", "To the lens"], places)}

## Stubs and arms

All are 20 x 20 profile. Each arm runs toward the sitter, and the table gives its center line.

{_table(_CARRIER_HEADS, [_carrier(frame, fixture) for fixture in frame.fixtures])}

## Gate

{_table(["Piece", "Profile", "Length", "Count"], _cut_list([*frame.gate, frame.camera_post]))}

The camera post's center is at across {frame.deck.high[0]:.0f}, out \
{DECK_NEAR - frame.camera_post.points[:, 2].mean():.0f}. The deck is {deck[0]:.0f} x {deck[2]:.0f}.
In all, the frame takes {_meters(frame, BAR)} m of 20 x 20 profile and \
{_meters(frame, 2 * BAR)} m of 20 x 40.
"""


_CARRIER_HEADS = ["Light", "Stub is fixed to", "Stub length", "Arm length", "Arm across", "Arm up"]


def _carrier(frame: Frame, fixture: Fixture) -> Sequence[object]:
    anchor = fixture.anchor
    if anchor == "upright":
        anchor += f" on the sitter's {'right' if fixture.lamp.sleeve[0] < 0 else 'left'}"
    elif anchor == "deck":
        anchor += f", at out {DECK_NEAR - fixture.stub.points[:, 2].mean():.0f}"
    across, up, _ = _on_tape(frame, fixture.lamp.sleeve)
    lengths = _size(fixture.stub)[2], _size(fixture.arm)[2]
    return fixture.lamp.light.channel, anchor, *lengths, across, up


def _on_tape(frame: Frame, point: Iterable[float]) -> tuple[int, int, int]:
    x, y, z = point
    return round(x - frame.deck.low[0]), round(y - DECK_TOP), round(DECK_NEAR - z)


def _size(bar: Solid) -> list[int]:
    """Thickness, width and length."""
    return sorted(round(extent) for extent in bar.high - bar.low)


def _cut_list(bars: list[Solid]) -> list[Sequence[object]]:
    counts = Counter((bar.name, *_size(bar)) for bar in bars)
    return [(name, f"{a} x {b}", length, count) for (name, a, b, length), count in counts.items()]


def _meters(frame: Frame, width: int) -> float:
    return round(sum(size[2] for size in map(_size, frame.bars()) if size[1] == width) / 1000, 1)


def fit_page(frame: Frame) -> str:
    channels = [str(light.channel) for light in frame.rig.lights]
    builds = zip(fields(Build), astuple(SMALL), astuple(LARGE), strict=True)
    dimensions = [(field.name.replace("_", " "), *both) for field, *both in builds][1:]
    clearances = [(sitter.name, *_tightest(frame, sitter)) for sitter in SITTERS]
    bodies = [(each.name, *map(_cell, fit.beam_gaps(frame, each.body()))) for each in SITTERS]
    seats = [(each.name, *map(_cell, fit.beam_gaps(frame, each.seat()))) for each in SITTERS]
    view, tilt = fit.view_gap(frame), np.degrees(np.arcsin(BESIDE_LENS / frame.rig.radius))
    heights = [(eyes, *_heights(frame, eyes)) for eyes in (*WHEELCHAIR_EYES, EYE_RANGE[1])]
    return f"""# Fit and shadows

{WRITTEN}
Every figure is a least distance between convex solids. None was measured on a person.

## The people

They sit upright with their hands in their laps. The two builds are round figures meant to bracket
most adults, and were not checked against a survey. The wheelchair is the one in Figure A3 of the
1991 ADA Standards: 660 wide, with the seat at 485, the lap at 685 and the armrests at 760. The
armrests' length and thickness are assumed. Power chairs can be wider, so measure before one enters.

{_table(["", "Small", "Large"], dimensions)}

## Clearance

The tightest spot, in place and along a straight path in from behind. \
Under {fit.MIN_CLEARANCE} fails the build.

{_table(["Sitter", "Least gap", "Between", "Around the head"], clearances)}

## Shadows

A light's beam is every ray from its diffuser to the forehead, mouth and chin, and to the nearer eye
and cheek. The head's shading of its own far side is what the dome records, so it is not counted.
The build fails if the frame or the body cuts a beam.

From each light's beam to the neck, shoulders, chest, arms and legs:

{_table(["Sitter", *channels], bodies)}

A gap of a few millimeters is no margin: a thick coat will shade the chin from that light.

From each light's beam to the seat:

{_table(["Sitter", *channels], seats)}

{_wheelchair_verdict(frame)}

{_backdrop_section(frame)}## The frontal light

A lamp cannot sit on the lens's axis. Its center is {BESIDE_LENS:g} from the axis, \
or {tilt:.1f} degrees, and
`around` picks the side: 0 is above. The nearest thing to the camera's view is {view.second},
{view.mm:.0f} outside it.

## Height

The deck carries the lamps and the camera, so one setting of the desk moves them all.

{_table(["Eyes", "Top of the deck", "Under the desk's beam", "Top of the gate"], heights)}
"""


def _backdrop_section(frame: Frame) -> str:
    if frame.rig.backdrop_channel is None:
        return ""
    tightest = backdrop.clearance()
    rows = [
        ("Past the picture's edge, at any eye height", f"{backdrop.margin(frame):.0f}"),
        (f"From the nearest part of any sitter, the {tightest.first}", f"{tightest.mm:.0f}"),
        ("A lamp's light thrown back on the side of the face", f"{backdrop.bounce(frame):.2%}"),
    ]
    return f"""## The backdrop

The panel is {backdrop.WIDTH} x {backdrop.HEIGHT}, with its face {backdrop.BEHIND_EYES} behind the \
eyes and its center {backdrop.CENTER_ABOVE_FLOOR} above the floor.
Unlit, it is taken to reflect {backdrop.REFLECTANCE:.0%}. Throwing back over \
{backdrop.MOST_BOUNCE:.0%} of a lamp's light fails the build.

{_table(["", "At worst"], rows)}

"""


def _tightest(frame: Frame, sitter: Sitter) -> Sequence[object]:
    tightest = fit.clearance(frame, sitter)
    head = least_gap([sitter.head()], frame.solids())
    return round(tightest.mm), f"{tightest.first} and {tightest.second}", round(head.mm)


def _cell(gap: Gap) -> str:
    return f"**{gap.second}**" if gap.closed else f"{gap.mm:.0f}"


def _heights(frame: Frame, eyes: int) -> Sequence[int]:
    beam, top = frame.desk(eyes)[0].low[1], max(bar.high[1] for bar in frame.gate)
    return [round(eyes + y) for y in (DECK_TOP, beam, top)]


def _wheelchair_verdict(frame: Frame) -> str:
    shadowed = fit.wheelchair_shadows(frame)
    if not shadowed:
        return "The wheelchair shadows no light at any eye height in its range."
    lines = [
        f"- **The wheelchair shadows light {channel}** with the eyes at {eyes} or lower."
        for channel, eyes in shadowed.items()
    ]
    lines.append(
        "\nA larger radius does not cure this. The booth enrolls such a sitter from the other"
        " lights."
    )
    raised = design(_raised(frame.rig, shadowed))
    if not fit.wheelchair_shadows(raised) and not any(fit.faults(raised)):
        lines.append(
            f"To light them all the same, build those lights at polar {RAISED_POLAR} and around"
            f" {RAISED_AROUND} or -{RAISED_AROUND},\neach on its own side. "
            "That frame passes every check here, and the wheelchair shadows nothing."
        )
    return "\n".join(lines)


def _raised(rig: Rig, channels: Iterable[int]) -> Rig:
    lights = tuple(
        replace(light, polar=RAISED_POLAR, around=np.copysign(RAISED_AROUND, light.around))
        if light.channel in channels
        else light
        for light in rig.lights
    )
    return replace(rig, lights=lights)


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
