"""Writes the C source of the extension module qbrain._native. CMake runs this."""

import re
import sys
from pathlib import Path

from cffi import FFI


def main(target: str) -> None:
    folder = Path(__file__).parent
    shortcuts = (folder / "shortcuts.h").read_text(encoding="utf-8")
    builder = FFI()
    builder.cdef((folder / "qbrain_cdef.h").read_text(encoding="utf-8"))
    builder.cdef(";".join(re.findall(r"^static ([^{]+)", shortcuts, re.MULTILINE)) + ";")
    builder.set_source("qbrain._native", shortcuts)
    builder.emit_c_code(target)


if __name__ == "__main__":
    main(sys.argv[1])
