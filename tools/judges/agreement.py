#!/usr/bin/env python3
"""Judge whether every command tells the same story of a kernel.

For the costliest function of each input, `blame --json` gives the costly instructions and their causes. `compare --asm`,
`advise`, `report` and the explorer, in tmux, must then show the same counts and name the same cause.

With --health, a build must instead open with no option, be reproduced, pass `check`, and be broken under no version.
A folder named triton-3.8-* or triton-3.9-* is given that Triton.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import LONGEST_RUN_SECONDS, Failed, argument_parser, llc_for, records, run

TRITONS = {"triton-3.8-": "23", "triton-3.9-": "24"}
NOUNS = {"bank-move": "bank move", "scratch": "scratch access", "waterfall": "waterfall loop"}
CAUSE = re.compile(r"cause is (\w+:[%\w/]+)")


@dataclass
class Subject:
    binary: str
    path: Path
    environment: dict[str, str]

    def ask(self, *words: str) -> str:
        return run([self.binary, *words, str(self.path)], **self.environment)


@dataclass
class Story:
    function: str
    counts: Counter[str]
    causes: set[str]


def subject_at(path: Path, binary: str) -> Subject:
    environment = {"PYTHONPATH": ""}
    for start, version in TRITONS.items():
        if path.name.startswith(start):
            environment["PYTHONPATH"] = os.path.dirname(llc_for(version))
    return Subject(binary, path.resolve(), environment)


def blamed(subject: Subject) -> Story | None:
    costly = records(subject.ask("blame", "--json"), "instruction")
    if not costly:
        return None
    [(function, _)] = Counter(own["function"] for own in costly).most_common(1)
    costly = [own for own in costly if own["function"] == function]
    causes = {own["cause"] for own in costly if own["cause"]}
    return Story(function, Counter(own["cost"] for own in costly), causes)


def is_settled(screen: str) -> bool:
    return "Through the pipeline" in screen and "Following the compile" not in screen


def on_screen(subject: Subject, function: str) -> str:
    """The explorer's summary, once it has looked for the cause."""
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/socket"]
        command = shlex.join([subject.binary, str(subject.path), "--function", function])
        run([*tmux, "new-session", "-d", "-x", "400", "-y", "100", command], **subject.environment)
        try:
            deadline = time.monotonic() + LONGEST_RUN_SECONDS
            # MIR opens on the decisions, and 1 goes to the summary.
            while not is_settled(screen := run([*tmux, "capture-pane", "-p"])):
                if time.monotonic() > deadline:
                    raise Failed(f"the explorer stayed at:\n{screen}")
                run([*tmux, "send-keys", "1"])
                time.sleep(0.5)
            return screen
        finally:
            subprocess.run([*tmux, "kill-server"], check=False)


def disagreements(subject: Subject) -> list[str]:
    story = blamed(subject)
    if story is None:
        answers = records(subject.ask("compare", "--asm", "--json"), "answer")
        finals = [answer["assembly"] for answer in answers]
        is_clean = all(own["bank_moves"] == own["scratch_accesses"] == 0 for own in finals)
        return [] if finals and is_clean else [f"blame finds no cost, and compare finds {finals}"]

    only = ("--function", story.function)
    [answer] = records(subject.ask("compare", "--asm", "--json", *only), "answer")
    problems = []
    for cost, field in (("bank-move", "bank_moves"), ("scratch", "scratch_accesses")):
        if answer["assembly"][field] != story.counts[cost]:
            problems.append(f"compare has {answer['assembly'][field]} {field}, and blame {story.counts[cost]}")
    main = {answer["cause"]} if answer["cause"] else set()
    if not main <= story.causes or (story.causes and not main):
        problems.append(f"compare's cause is {answer['cause']}, and blame's are {story.causes}")

    texts = {
        "blame": subject.ask("blame", *only),
        "advise": subject.ask("advise", "--compiles", "1", *only),
        "report": subject.ask("report", *only),
        "the explorer": on_screen(subject, story.function),
    }
    for name, text in texts.items():
        text = re.sub(r"[\s│]+", " ", re.sub(r"[\\`*]", "", text))
        for cost, noun in NOUNS.items():
            if story.counts[cost] and not re.search(rf"\b{story.counts[cost]} {noun}", text):
                problems.append(f"{name} does not show {story.counts[cost]} of {noun}")
        named = set(CAUSE.findall(text))
        if named != main:
            problems.append(f"{name}'s cause is {named}, and compare's {answer['cause']}")
    return problems


def ailments(subject: Subject) -> list[str]:
    subject.ask("check")
    shipped = records(subject.ask("compare", "--json"), "shipped")
    said = " ".join(subject.ask("blame").split())
    problems = []
    if not shipped or said.count(" reproduces it") != len(shipped):
        problems.append("it is not reproduced")
    for line in subject.ask("compare", "--versions", "--json").splitlines():
        record = json.loads(line)
        if record.get("fault") not in (None, "no-answer") or " broken " in (record.get("message") or ""):
            problems.append(f"{record['function']}: {record['message']}")
    return problems


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help="files, and folders that each hold one build")
    parser.add_argument("--health", action="store_true")
    options = parser.parse_args()
    subjects = [subject_at(path, options.bin) for path in options.inputs]

    def judge(subject: Subject) -> list[str]:
        try:
            return ailments(subject) if options.health else disagreements(subject)
        except Failed as failure:
            return [str(failure)]

    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for subject, problems in zip(subjects, pool.map(judge, subjects)):
            print(f"{subject.path.name}: {'; '.join(problems) or 'ok'}", flush=True)
            failed += bool(problems)
    print(f"{len(subjects) - failed} passed, {failed} failed")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
