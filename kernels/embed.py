#!/usr/bin/env python3
"""Writes files into a C source as the table of src/device/embedded.h: embed.py OUT.c FILE..."""

import sys
from pathlib import Path


def array(name: str, text: bytes) -> str:
    rows = (",".join(map(str, text[i:i + 32])) + ",\n" for i in range(0, len(text), 32))
    return f"static const unsigned char {name}[] = {{\n{''.join(rows)}0}};\n"


def main(output: Path, files: list[Path]) -> None:
    parts = ['#include "device/embedded.h"\n']
    parts += [array(f"file{i}", file.read_bytes()) for i, file in enumerate(files)]
    parts += ["const ClsEmbeddedFile cls_embedded_files[] = {\n"]
    parts += [f'{{"{file.name}", file{i}}},\n' for i, file in enumerate(files)]
    parts += ["{0, 0}};\n"]
    output.write_text("".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
