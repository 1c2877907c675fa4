"""What must agree across the project's files, and what is written from them."""

from collections.abc import Iterator
from pathlib import Path

from . import backdrop, fit, render, wiring
from .frame import Frame
from .layout import layout_scad
from .tables import fit_page, positions_page


def pages(frame: Frame) -> dict[str, str]:
    """The text files written from rig.toml, by their paths under hardware/."""
    return {
        "model/layout.scad": layout_scad(frame),
        "positions.md": positions_page(frame),
        "fit.md": fit_page(frame),
    }


def rewrite(root: Path, frame: Frame) -> None:
    hardware = root / "hardware"
    for name, text in pages(frame).items():
        (hardware / name).write_text(text)
    for name in render.stale_pictures(hardware):
        render.draw(hardware, name)


def stale(root: Path, frame: Frame) -> Iterator[str]:
    hardware = root / "hardware"
    texts = [name for name, text in pages(frame).items() if (hardware / name).read_text() != text]
    for name in (*texts, *render.stale_pictures(hardware)):
        yield f"hardware/{name} is out of date: run hardware/build"


def disagreements(root: Path, frame: Frame) -> Iterator[str]:
    traced = wiring.read_wiring(root / "hardware/wiring.yml")
    yield from wiring.faults(traced, frame.rig, wiring.read_defines(root / "firmware"))
    yield from wiring.parts_faults(root / "hardware/parts.csv", frame.rig)
    yield from fit.faults(frame)
    yield from backdrop.faults(frame)
