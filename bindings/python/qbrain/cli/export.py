"""Write a brain for shipping: as ONNX, or as a small brain that only plays."""

import argparse
from pathlib import Path

import qbrain
from qbrain.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a saved brain")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="ending in .onnx or .qbrain; default: FILE as .onnx",
    )
    parser.add_argument("--force", action="store_true", help="replace an existing file")


def run(options: argparse.Namespace) -> int:
    brain = qbrain.Brain.load(options.file)
    out: Path = options.out or options.file.with_suffix(".onnx")
    if out.suffix.lower() not in (".onnx", ".qbrain"):
        raise qbrain.ArgumentError(f'--out is "{out}"; it must end in .onnx or .qbrain')
    if out.exists() and out.samefile(options.file):
        raise qbrain.ArgumentError(f'"{out}" is the brain itself, which would lose its training')
    common.check_new_brain(out, options.force)
    if out.suffix.lower() == ".onnx":
        out.write_bytes(qbrain.to_onnx(brain).SerializeToString())
    else:
        brain.export(out)
    print(f"Wrote {out} ({out.stat().st_size:,} bytes)")
    return 0
