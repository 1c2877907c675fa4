"""Reads the three standard records with other projects' parsers, and compares them with a PNG.

Usage: read.py FOLDER SAMPLE. The folder holds portrait.png and a record named for each standard.
The sample is ICAO's data group 2 with all fields.
"""

import io
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from asn1crypto import parser
from iso19794 import FAC
from PIL import Image, ImageChops, ImageStat

# The package predates Pillow 10.1, which made `mode` read-only.
FAC.FACImageFile.mode = property(
    lambda image: image._mode, lambda image, mode: setattr(image, "_mode", mode)
)

# The picture, and the centers of the person's left eye and right.
Read = tuple[bytes, list[tuple[int, int]]]


def eyes_of(points: list[Any]) -> list[tuple[int, int]]:
    assert [(point.point_type, point.point_code) for point in points] == [(1, 0xC1), (1, 0xC2)]
    return [(point.x, point.y) for point in points]


def read_2005(path: Path, size: tuple[int, int]) -> Read:
    record = FAC.FACImageFile(path)
    assert (record.info["version"], record.info["nb_facial_images"]) == ("010", 1), record.info
    assert record.header["face_image_type"] == "FULL_FRONTAL", record.header
    assert record.header["image_data_type"] == "JPEG", record.header
    assert (record.mode, record.size) == ("RGB", size), record
    return path.read_bytes()[record.tile[0][2] :], eyes_of(record.header["landmark_points"])


def read_2011(path: Path, size: tuple[int, int]) -> Read:
    """The package reads this edition from the representation's start to the last landmark."""
    file = io.BytesIO(path.read_bytes())
    header = struct.unpack(">8sIHBH", file.read(17))
    assert header == (b"FAC\x00030\x00", path.stat().st_size, 1, 0, 0), header
    # It knows no "unknown" capture time, and cannot name this edition's properties.
    with mock.patch.multiple(FAC, datetime=mock.DEFAULT, PROPERTY_FLAGS={}):
        try:
            FAC.FACImageFile.read_header(SimpleNamespace(fp=file, info={"version": "030"}))
        except AttributeError as stop:
            # The first field that it has not read.
            assert stop.name == "face_image_type", stop
            fields: Any = stop.obj
    assert fields.length == path.stat().st_size - 17
    kind, encoding, *stated, _, _, _, colors, length = struct.unpack(">BBHHBHBBI", file.read(15))
    assert (kind, encoding, tuple(stated), colors) == (1, 0, size, 1)
    jpeg = file.read()
    assert len(jpeg) == length
    return jpeg, eyes_of(fields.landmark_points)


def leaves(der: bytes, path: str = "") -> Iterator[tuple[str, bytes]]:
    """Each primitive value, with the tags that lead to it."""
    while der:
        group, constructed, tag, header, content, _ = parser.parse(der)
        here = f"{path}/{'UAC'[group]}{tag}"
        yield from leaves(content, here) if constructed else [(here, content)]
        der = der[len(header) + len(content) :]


def read_39794(path: Path, size: tuple[int, int], sample: Path) -> Read:
    ours = list(leaves(path.read_bytes()))
    theirs = {tags[tags.find("/A5/") :] for tags, _ in leaves(sample.read_bytes())}
    assert {tags for tags, _ in ours} <= theirs, "a field is not where ICAO's sample has it"

    def numbers(within: str) -> list[int]:
        return [int.from_bytes(value, signed=True) for tags, value in ours if within in tags]

    assert numbers("/A5/C0/") == [3, 2019]
    # JPEG, fit for a travel document, its size, and 24-bit color.
    assert numbers("/U16/C1/C0/C0/C1/") == [2, 0, *size, 2]
    left, x1, y1, right, x2, y2 = numbers("/C9/U16/")
    assert (left, right) == (84, 85)
    script = path.with_name("picture.mjs")
    jpeg = subprocess.run(["node", script, path], check=True, stdout=subprocess.PIPE).stdout
    return jpeg, [(x1, y1), (x2, y2)]


def main(folder: Path, sample: Path) -> None:
    png = Image.open(folder / "portrait.png")
    records = [
        read_2005(folder / "19794-5:2005.iso", png.size),
        read_2011(folder / "19794-5:2011.iso", png.size),
        read_39794(folder / "39794-5.iso", png.size, sample),
    ]
    for data, eyes in records:
        jpeg = Image.open(io.BytesIO(data))
        error = max(ImageStat.Stat(ImageChops.difference(jpeg, png)).mean)
        assert error < 3, f"the pictures differ by {error:.1f} levels"
        assert round(jpeg.info["dpi"][0]) == round(png.info["dpi"][0]) == 300
        # Where a 413x531 portrait has them. The person's left eye is at the picture's right.
        for (x, y), column in zip(eyes, [263, 150], strict=True):
            assert abs(x - column) < 8 and abs(y - 244) < 8, eyes
    print(f"{len(records)} passed, 0 failed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
