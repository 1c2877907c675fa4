"""Traces wiring.yml, and compares it with the firmware's pins, rig.toml and the parts list."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet
from wireviz import wireviz

from .rig import Light, Rig, SourceError

# What electrical.md sizes the fuse for.
MOST_LIT = 4

# A part's name and one of its pins.
Pin = tuple[str, str]
GROUND: Pin = ("RAILS", "0V")
POWER: Pin = ("RAILS", "+24V")


@dataclass(frozen=True)
class Wiring:
    nets: DisjointSet
    resistors: list[tuple[Pin, Pin]]
    # Each part's description, by its name.
    parts: dict[str, str]

    def net(self, pin: Pin) -> set[Pin]:
        """The pin, and all that wires join it to."""
        return set(self.nets.subset(pin)) if pin in self.nets else {pin}

    def board_pins(self, pin: Pin) -> list[str]:
        return sorted(name for part, name in self.net(pin) if part == "NANO")

    def pulled_down(self, pin: Pin) -> bool:
        """The resistor must be on this very pin, so that a loose signal wire leaves it dark."""
        grounded = self.net(GROUND)
        return any(pin in ends and not grounded.isdisjoint(ends) for ends in self.resistors)


def read_wiring(path: Path) -> Wiring:
    try:
        harness = wireviz.parse(path, return_types="harness")
    except Exception as cause:  # WireViz raises plain Exceptions.
        raise SourceError(f"WireViz cannot read {path}, so mend it: {cause}") from cause
    nets, resistors = DisjointSet(), []
    for name, cable in harness.cables.items():
        for wire in cable.connections:
            ends = _pin(wire.from_name, wire.from_pin), _pin(wire.to_name, wire.to_pin)
            nets.add(ends[0])
            nets.add(ends[1])
            if name.startswith("PULL"):
                resistors.append(ends)
            else:
                nets.merge(*ends)
    return Wiring(nets, resistors, {name: part.type for name, part in harness.connectors.items()})


def _pin(part: str, pin: str) -> Pin:
    return re.sub(r"^(NANO|RAILS)\d+$", r"\1", str(part)), pin


def read_defines(firmware: Path) -> dict[str, int]:
    """The firmware's whole-number constants."""
    source = "\n".join(header.read_text() for header in firmware.glob("*.h"))
    return {name: int(n) for name, n in re.findall(r"^#define +(\w+) +(\d+)", source, re.MULTILINE)}


def faults(wiring: Wiring, rig: Rig, defines: dict[str, int]) -> Iterator[str]:
    wanted = {f"LIGHT{light.channel}" for light in rig.lights}
    for name in wiring.parts:
        if name.startswith("LIGHT") and name not in wanted:
            yield f"wiring.yml has {name} and rig.toml does not: add or remove it"
    for light in rig.lights:
        if f"LIGHT{light.channel}" in wiring.parts:
            yield from _light_faults(wiring, light, defines)
        else:
            yield f"rig.toml has channel {light.channel} and wiring.yml does not: add or remove it"
    if (rig.backdrop_channel is None) == ("BACKDROP" in wiring.parts):
        yield "only one of wiring.yml and rig.toml has a backdrop: add or remove it"
    elif rig.backdrop_channel is not None:
        yield from _channel_faults(wiring, rig.backdrop_channel, "BACKDROP", defines)
    yield from _pin_faults(wiring, ("STOP", "A1"), "STOP_PIN", defines)
    yield from _power_faults(wiring)
    if defines.get("MOST_LIT", MOST_LIT + 1) > MOST_LIT:
        yield f"the fuse is sized for a MOST_LIT of {MOST_LIT}: see electrical.md before raising it"


def _light_faults(wiring: Wiring, light: Light, defines: dict[str, int]) -> Iterator[str]:
    lamp = f"LIGHT{light.channel}"
    direction = f"polar {light.polar:g}, around {light.around:g}"
    if wiring.parts[lamp] != direction:
        yield f"{lamp} is at {wiring.parts[lamp]} in wiring.yml, and at {direction} in rig.toml"
    yield from _channel_faults(wiring, light.channel, lamp, defines)


def _channel_faults(
    wiring: Wiring, channel: int, lamp: str, defines: dict[str, int]
) -> Iterator[str]:
    driver = f"DRIVER{channel}"
    yield from _pin_faults(wiring, (driver, "DIM"), f"CHANNEL_{channel}_PIN", defines)
    if not wiring.pulled_down((driver, "DIM")):
        yield f"{driver} has no pull-down, so it would light at every reset: add one on DIM"
    for output, end in (("+Vout", "LED+"), ("-Vout", "LED-")):
        if wiring.net((driver, output)) != {(driver, output), (lamp, end)}:
            yield f"{driver} {output} must go to {lamp} {end} and nowhere else"
    for supply, rail in (("+Vin", POWER), ("-Vin", GROUND)):
        if rail not in wiring.net((driver, supply)):
            yield f"{driver} {supply} must go to the {rail[1]} rail"


def _pin_faults(wiring: Wiring, pin: Pin, define: str, defines: dict[str, int]) -> Iterator[str]:
    wired = wiring.board_pins(pin)
    if define not in defines:
        yield f"the firmware has no {define}: use a channel that firmware/pins.h lists"
    elif wired != [f"D{defines[define]}"]:
        yield (
            f"{define} is D{defines[define]} in the firmware, but wiring.yml takes "
            f"{' '.join(pin)} to {' and '.join(wired) or 'no pin'}"
        )


def _power_faults(wiring: Wiring) -> Iterator[str]:
    for pin in (("NANO", "GND"), ("SUPPLY", "0V"), ("STOP", "A2")):
        if GROUND not in wiring.net(pin):
            yield f"{' '.join(pin)} must go to the 0V rail"
    links = [{("SUPPLY", "+24V"), ("FUSE", "IN")}, {("FUSE", "OUT"), ("STOP", "B1")}]
    in_series = all(wiring.net(min(link)) == link for link in links)
    if not in_series or ("STOP", "B2") not in wiring.net(POWER):
        yield "24 V must reach the rail through the fuse and then the stop button, and no other way"
    if wiring.board_pins(POWER):
        yield "24 V reaches the Nano, and would destroy it: remove that wire"


def parts_faults(path: Path, rig: Rig) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["for"] == "each light" and row["quantity"] != str(len(rig.lights)):
                yield (
                    f"parts.csv has {row['quantity']} of '{row['part']}', "
                    f"and rig.toml has {len(rig.lights)} lights"
                )
