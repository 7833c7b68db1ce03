"""A compressed image's size, from its header, so that one which is too large needn't be decoded to be refused."""

from __future__ import annotations

import struct

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
PNG_SIZE_AT = 16  # bytes
JPEG_MAGIC = b"\xff\xd8"
JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # the markers that begin a frame's header
JPEG_FILL = 0xFF


def stated_size(data: memoryview) -> tuple[int, int] | None:
    """Return the width and the height of a JPEG or a PNG, or None for anything else."""
    try:
        if data[: len(PNG_MAGIC)] == PNG_MAGIC:
            return struct.unpack_from(">II", data, PNG_SIZE_AT)
        at = len(JPEG_MAGIC)
        while data[: len(JPEG_MAGIC)] == JPEG_MAGIC:
            marker, length = struct.unpack_from(">xBH", data, at)
            if marker in JPEG_FRAMES:
                height, width = struct.unpack_from(">5xHH", data, at)
                return width, height
            at += 1 if marker == JPEG_FILL else 2 + length
    except struct.error:
        pass
    return None
