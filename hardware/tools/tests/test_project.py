"""Each way for the sources to disagree is planted, and must be named."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from .. import project, render
from ..frame import design
from ..rig import SourceError, read_rig
from .conftest import ROOT, edit

PINS, RIG, WIRING = "firmware/pins.h", "rig.toml", "hardware/wiring.yml"
MISTAKES = [
    (PINS, "CHANNEL_3_PIN 4", "CHANNEL_3_PIN 13", "CHANNEL_3_PIN is D13 in the firmware"),
    (PINS, "#define CHANNEL_9_PIN", "// #define CHANNEL_9_PIN", "has no CHANNEL_9_PIN"),
    (PINS, "STOP_PIN 12", "STOP_PIN 11", "STOP_PIN is D11 in the firmware"),
    ("firmware/dome.h", "MOST_LIT 4", "MOST_LIT 5", "the fuse is sized for"),
    (RIG, "around = 67", "around = -67", "LIGHT9 is at polar 51, around 67 in wiring.yml"),
    (RIG, "polar = 80", "polar = 81", "polar 81, around 52 in rig.toml"),
    (RIG, "channel = 9", "channel = 10", "rig.toml has channel 10 and wiring.yml does not"),
    (RIG, "channel = 9", "channel = 10", "wiring.yml has LIGHT9 and rig.toml does not"),
    (RIG, "radius_mm = 750", "radius_mm = 600", "from the armrest"),
    (RIG, "[backdrop]", "[no_backdrop]", "only one of wiring.yml and rig.toml has a backdrop"),
    (RIG, "camera_distance_mm = 750", "camera_distance_mm = 600", "does not fill the picture"),
    (WIRING, "PULLDOWN10: 1, DRIVER10", "PULLDOWN10: 1, DRIVER9", "DRIVER10 has no pull-down"),
    (WIRING, "NANO4: D5", "NANO4: D11", "takes DRIVER4 DIM to D11"),
    (WIRING, "NANO0: D12", "NANO0: D11", "takes STOP A1 to D11"),
    (WIRING, "PULLDOWN5: 1, DRIVER5", "PULLDOWN5: 1, DRIVER6", "DRIVER5 has no pull-down"),
    (WIRING, "RAILS5: 0V", "RAILS5: +24V", "DRIVER5 has no pull-down"),
    (WIRING, "LIGHT2: [LED-, LED+]", "LIGHT2: [LED+, LED-]", "DRIVER2 +Vout must go to"),
    (WIRING, "DRIVER2: [-Vin, +Vin]", "DRIVER2: [+Vin, -Vin]", "DRIVER2 +Vin must go to"),
    (WIRING, "NANO0: GND, GROUND.: 1, STOP", "NANO0: 5V, GROUND.: 1, STOP", "STOP A2 must go"),
    (WIRING, "[STOP: B2, PLUS", "[FUSE: OUT, PLUS", "and then the stop button"),
    (WIRING, "[FUSE: OUT, PLUS", "[FUSE: IN, PLUS", "through the fuse"),
    (WIRING, "GND, GROUND.: 1, RAILS0: 0V", "GND, GROUND.: 1, RAILS0: +24V", "reaches the Nano"),
    ("hardware/parts.csv", "9,Heat sink", "8,Heat sink", "8 of 'Heat sink'"),
]


def disagreements(root: Path) -> Iterator[str]:
    return project.disagreements(root, design(read_rig(root / RIG)))


def test_the_sources_agree(root: Path) -> None:
    assert list(disagreements(root)) == []


@pytest.mark.parametrize(("file", "old", "new", "message"), MISTAKES)
def test_a_mistake_is_named(root: Path, file: str, old: str, new: str, message: str) -> None:
    edit(root / file, old, new)
    assert any(message in fault for fault in disagreements(root))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (RIG, "\nradius_mm", "\n# radius_mm", "does not set 'radius_mm'"),
        (RIG, "radius_mm = 750", "radius_mm = 0.75", "from 500 to 1200"),
        (RIG, "polar = 80", "polar = eighty", "rig check"),
        (RIG, "polar = 80", "polar = nan", "lacks usable directions"),
        (WIRING, "NANO4: D5", "NANO4: D13", "WireViz cannot read"),
    ],
)
def test_a_bad_source_is_refused(root: Path, file: str, old: str, new: str, message: str) -> None:
    edit(root / file, old, new)
    with pytest.raises(SourceError, match=message):
        list(disagreements(root))


def test_the_check_fails_on_stale_pages_and_leaves_them(root: Path) -> None:
    edit(root / RIG, "radius_mm = 750", "radius_mm = 760")
    command = [sys.executable, "-m", "tools", "--check"]
    run = subprocess.run(command, cwd=root / "hardware", capture_output=True, text=True)
    assert run.returncode == 1
    for page in ("model/layout.scad", "positions.md", "fit.md"):
        assert f"hardware/{page} is out of date" in run.stderr
        assert (root / "hardware" / page).read_text() == (ROOT / "hardware" / page).read_text()
    assert not (root / "target/hardware").exists()


def test_pictures_go_stale_with_their_sources(root: Path) -> None:
    edit(root / WIRING, "22 AWG", "24 AWG")
    assert render.stale_pictures(root / "hardware") == ["wiring.png"]
    edit(root / "hardware/model/mount.scad", "$fn = 48", "$fn = 64")
    assert render.stale_pictures(root / "hardware") == ["wiring.png", "dome.png", "lamp.png"]


def test_a_warning_in_the_model_fails_the_build(root: Path) -> None:
    edit(root / "hardware/model/dome.scad", "boxes([deck])", "boxes([dekc])")
    with pytest.raises(SourceError, match="dekc"):
        render.openscad(root / "hardware/model/dome.scad", root / "assembly.csg")


def test_the_model_puts_each_lamp_where_the_tables_do(root: Path) -> None:
    probe = root / "hardware/model/probe.scad"
    probe.write_text(
        "include <mount.scad>\n"
        "for (lamp = lamps) at_lamp(lamp) {"
        "cube(0.2, center = true); at_sleeve(lamp) cube(0.2, center = true); }"
    )
    render.openscad(probe, root / "probe.stl")
    drawn = np.loadtxt(re.findall("vertex (.*)", (root / "probe.stl").read_text()))
    for lamp in (fixture.lamp for fixture in design(read_rig(root / RIG)).fixtures):
        for point in (lamp.diffuser, lamp.sleeve):
            assert np.linalg.norm(drawn - point, axis=1).min() < 0.5
