"""Writes AMDGPU's tables.

main.py OUTPUT-FOLDER VERSION=LIBRARY...
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from facts import Facts, ask
from shared_tables import write_shared
from text import Table
from version_tables import version_tables


def write(folder: Path, versions: dict[int, Facts]) -> None:
    """A version's own folder gets only the tables that differ from those of the version before."""
    rows = write_shared(folder, versions)
    index_sets = Table("rows of subregisters.txt")
    before: dict[str, Table] = {}
    for version, facts in versions.items():
        tables = version_tables(facts, rows, index_sets)
        for name, table in tables.items():
            path = folder / str(version) / f"{name}.txt"
            if name in before and before[name].lines == table.lines:
                path.unlink(missing_ok=True)
            else:
                table.save(path)
        before = tables
    index_sets.save(folder / "index_sets.txt")


def main() -> None:
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        jobs = {}
        for argument in sys.argv[2:]:
            version, library = argument.split("=", 1)
            jobs[int(version)] = pool.submit(ask, int(version), Path(library).resolve())
        versions = {version: job.result() for version, job in sorted(jobs.items())}
    write(Path(sys.argv[1]), versions)


if __name__ == "__main__":
    main()
