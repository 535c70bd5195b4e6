"""The declarations that cffi compiles."""

import re

from tools.bindings import header

TARGET = header.ROOT / "bindings/python/extension/qbrain_cdef.h"


def generate() -> str:
    code = re.sub(r"/\*.*?\*/", "", header.declarations(), flags=re.DOTALL)
    lines = [
        "/* Generated from qbrain.h by `python -m tools.bindings`. Do not edit. */",
        f"#define QB_VERSION {header.macros()['QB_VERSION']}",
        *(line.rstrip() for line in code.splitlines() if line.strip()),
    ]
    return "\n".join(lines) + "\n"
