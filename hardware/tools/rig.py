"""The part of rig.toml that decides where things are mounted."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

# Nearer, the lamps meet the sitter. Farther, no desk is big enough.
BUILDABLE_MM = (500, 1200)


class SourceError(Exception):
    """A source file cannot be used. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Light:
    """Angles are in degrees, as rig.toml defines them."""

    channel: int
    polar: float
    around: float


@dataclass(frozen=True)
class Rig:
    """Distances are in millimeters from the face."""

    radius: float
    camera_distance: float
    lights: tuple[Light, ...]
    backdrop_channel: int | None = None


def read_rig(path: Path) -> Rig:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        lights = tuple(
            Light(int(light["channel"]), float(light["polar"]), float(light["around"]))
            for light in table["light"]
        )
        dome = table["dome"]
        backdrop = int(table["backdrop"]["channel"]) if "backdrop" in table else None
        rig = Rig(float(dome["radius_mm"]), float(dome["camera_distance_mm"]), lights, backdrop)
    except KeyError as key:
        raise SourceError(f"{path} does not set {key}, which the frame needs: add it") from key
    except (ValueError, TypeError) as cause:
        raise SourceError(f"{path}: {cause}. `ninelight rig check` finds the line") from cause
    least, most = BUILDABLE_MM
    if not (least <= rig.radius <= most and least <= rig.camera_distance <= most):
        raise SourceError(f"{path}: this frame needs both [dome] distances from {least} to {most}")
    if not lights or not all(0 <= each.polar <= 180 and abs(each.around) <= 360 for each in lights):
        raise SourceError(f"{path} lacks usable directions. `ninelight rig check` finds the line")
    return rig
