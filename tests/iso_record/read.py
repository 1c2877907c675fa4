"""Reads an ISO/IEC 19794-5 record with the iso19794 package, and compares it with a PNG."""

import io
import sys
from pathlib import Path

from iso19794 import FAC
from PIL import Image, ImageChops, ImageStat

# The package predates Pillow 10.1, which made `mode` read-only.
FAC.FACImageFile.mode = property(
    lambda image: image._mode, lambda image, mode: setattr(image, "_mode", mode)
)


def main(record_path: Path, png_path: Path) -> None:
    record = FAC.FACImageFile(record_path)
    png = Image.open(png_path)
    assert record.info["version"] == "010", record.info
    assert record.info["nb_facial_images"] == 1, record.info
    assert record.header["face_image_type"] == "BASIC", record.header
    assert record.header["image_data_type"] == "JPEG", record.header
    assert (record.mode, record.size) == ("RGB", png.size), record

    # The image starts where the package says that the headers end.
    with record_path.open("rb") as file:
        file.seek(record.tile[0][2])
        jpeg = Image.open(io.BytesIO(file.read()))
    error = max(ImageStat.Stat(ImageChops.difference(jpeg, png)).mean)
    assert error < 3, f"the pictures differ by {error:.1f} levels"
    assert round(jpeg.info["dpi"][0]) == round(png.info["dpi"][0]) == 300
    print("1 passed, 0 failed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
