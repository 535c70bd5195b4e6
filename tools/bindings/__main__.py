from collections.abc import Callable
from pathlib import Path

from tools.bindings import cdef

GENERATORS: dict[Path, Callable[[], str]] = {cdef.TARGET: cdef.generate}

if __name__ == "__main__":
    for target, generate in GENERATORS.items():
        target.write_text(generate(), encoding="utf-8", newline="\n")
