"""The text of qbrain.h, in the forms that the generators need."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = ROOT / "native/include/qbrain.h"


def declarations() -> str:
    """The header's declarations and comments, without the preprocessor or the C++ wrapping."""
    text = HEADER.read_text(encoding="utf-8")
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    return re.sub(r"^#.*$|QB_API ", "", text, flags=re.MULTILINE)


def macros() -> dict[str, str]:
    """The numbers that the header defines as macros."""
    text = HEADER.read_text(encoding="utf-8")
    return dict(re.findall(r"^#define (QB_\w+) (\d\S*)$", text, flags=re.MULTILINE))
