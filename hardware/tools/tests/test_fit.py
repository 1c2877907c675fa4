"""The geometry, against answers worked by hand and frames that are wrong on purpose."""

from itertools import product

import numpy as np
import pytest

from .. import backdrop, fit
from ..frame import Frame, design
from ..rig import Light, Rig
from ..solids import Solid, box, gap, hull, least_gap

CUBE = box("cube", (0, 100), (0, 100), (0, 100))


def frame_of(*directions: tuple[float, float], radius: float = 750, lens: float = 750) -> Frame:
    lights = tuple(Light(n, *direction) for n, direction in enumerate(directions, start=1))
    return design(Rig(radius, lens, lights))


@pytest.mark.parametrize(
    ("other", "mm"),
    [
        (box("face to face", (130, 900), (-50, 50), (0, 10)), 30),
        (box("corner to corner", (103, 200), (104, 200), (112, 200)), 13),
        (box("overlapping", (99, 200), (0, 100), (0, 100)), 0),
        (hull("inside", [(50, 50, 50)]), 0),
        (hull("ball", [(50, 50, 150)], 20), 30),
        (hull("rod past an edge", [(300, 0, 50), (0, 300, 50)], 10), 50 * 2**0.5 - 10),
    ],
)
def test_gaps(other: Solid, mm: float) -> None:
    assert gap(CUBE, other).mm == pytest.approx(mm, abs=0.001)


def test_skipping_far_pairs_never_changes_the_least_gap() -> None:
    random = np.random.default_rng(9)
    for _ in range(20):
        clouds = random.normal(0, 500, (8, 1, 3)) + random.normal(0, 100, (8, 5, 3))
        solids = [hull(str(n), cloud, 5 * n) for n, cloud in enumerate(clouds)]
        every = [gap(*pair) for pair in product(solids[:4], solids[4:])]
        assert least_gap(solids[:4], solids[4:]) == min(every)


@pytest.mark.parametrize(
    ("direction", "place"),
    [
        ((90, 0), (0, 750, 0)),
        ((90, 90), (-750, 0, 0)),
        ((30, -90), (375, 0, 649.5)),
        ((0, 0), (0, 60, 747.6)),
        ((0, 90), (-60, 0, 747.6)),
    ],
)
def test_directions_follow_rig_toml(direction: tuple[int, int], place: tuple[float, ...]) -> None:
    assert frame_of(direction).fixtures[0].lamp.diffuser == pytest.approx(place, abs=0.1)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (frame_of((85, 170)), "shadows light 1: raise the light"),
        (frame_of((115, 128)), "the shoulder (small, stool, eyes at 1130) shadows light 1"),
        (frame_of((85, 153)), "mm from the wheel"),
        (frame_of((68, 90), (68, 93)), "runs into"),
        (frame_of((45, 160)), "deck shadows light 1"),
        (frame_of((0, 0), lens=1100), "shows in the picture"),
    ],
)
def test_a_frame_that_does_not_fit_is_named(frame: Frame, message: str) -> None:
    assert message in "\n".join(fit.faults(frame))


@pytest.mark.parametrize("radius", [750, 1200])
def test_armrests_shadow_the_lowest_light_however_far_it_is(radius: float) -> None:
    assert list(fit.wheelchair_shadows(frame_of((74, 127), (85, 146), radius=radius))) == [2]


def test_the_backdrops_bounce_is_near_a_reckoning_from_one_patch() -> None:
    # Half of the panel, taken at its middle, under the frontal light.
    x, z, area = backdrop.WIDTH / 4, backdrop.BEHIND_EYES, backdrop.WIDTH * backdrop.HEIGHT / 2
    seen = x * z * area / (np.pi * (x**2 + z**2) ** 2)
    rough = backdrop.REFLECTANCE * (750 / (750 + z)) ** 2 * seen
    assert 0.4 * rough < backdrop.bounce(frame_of((0, 0))) < rough
