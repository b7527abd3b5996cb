"""What the judges share: their options, their inputs, and running a command."""

import argparse
import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
LONGEST_RUN_SECONDS = 300


class Failed(Exception):
    """A command exited with a status other than 0, or ran out of time."""


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    usual = os.environ.get("MIRSTEP", str(ROOT / "target" / "release" / "mirstep"))
    parser.add_argument("--bin", default=usual, type=program, help="default: $MIRSTEP, or else the release build")
    return parser


def program(path: str) -> str:
    if not os.access(path, os.X_OK):
        sys.exit(f"no program at {path}: run `cargo build --release`")
    return os.path.abspath(path)


def seed_range(text: str) -> range:
    first, end = text.split(":")
    return range(int(first), int(end))


def run(command: list[str], stdin: str = "", **environment: str) -> str:
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=LONGEST_RUN_SECONDS,
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1", **environment},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failed("timed out") from None
    if done.returncode != 0:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        errors = [line for line in lines if "error" in line or "Bad machine" in line]
        raise Failed((errors or lines)[0][:200])
    return done.stdout


def records(output: str, kind: str) -> list[dict[str, Any]]:
    """The objects of one kind in what mirstep prints under --json."""
    return [record for record in map(json.loads, output.splitlines()) if record["kind"] == kind]


def first_buffer(output: str) -> list[int | None]:
    """The words of the first argument after `mirstep exec --json`. One that is not known is None."""
    for buffer in records(output, "buffer"):
        if buffer["argument"] == 0:
            return list(buffer["words"])
    return []


def llc_for(version: str) -> str:
    return subprocess.check_output([ROOT / "tools" / "get-llc", version], text=True).strip()


@contextmanager
def input_files(sources: list[Path], every: int) -> Iterator[list[Path]]:
    """Every Nth .mir or .ll file of some files, folders and .tar.xz archives."""
    with TemporaryDirectory() as scratch:
        files: list[Path] = []
        for source in sources:
            if source.name.endswith(".tar.xz"):
                with tarfile.open(source) as archive:
                    source = Path(scratch, source.name.removesuffix(".tar.xz"))
                    archive.extractall(source, filter="data")
            if source.is_dir():
                files += sorted(path for path in source.rglob("*") if path.suffix in (".mir", ".ll"))
            else:
                files.append(source)
        yield files[::every]


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="INPUT", help="a .mir or .ll file, a folder or a .tar.xz"
    )
    parser.add_argument("--llvm", default="22", metavar="VERSION", help="19 to 24; its llc comes from tools/get-llc")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
