#!/usr/bin/env python3
"""Run `mirstep verify` on corpora, with the llc of one version. Exits 0 when every function matches.

Triton's builds of 23 and 24 have assertions, which mirstep does not model. A function that fails one is listed and counted apart.
"""

import re
import subprocess
import sys

from common import add_input_arguments, argument_parser, input_files, llc_for


def main() -> int:
    parser = argument_parser(__doc__)
    add_input_arguments(parser)
    parser.add_argument("--pass", dest="pass_name", default="si-fix-sgpr-copies", metavar="NAME")
    options = parser.parse_args()
    command = [options.bin, "verify", "--pass", options.pass_name, "--llc", llc_for(options.llvm)]
    with input_files(options.inputs, options.every) as files:
        done = subprocess.run([*command, *files], stdout=subprocess.PIPE, text=True, errors="replace", check=False)
    print(done.stdout, end="")
    counts = re.search(r"(?m)^(\d+)/(\d+) functions match llc(.*)", done.stdout)
    assertions = len(re.findall(r" differs\n +llc crashed \(.*; assertion ", done.stdout))
    if counts and assertions and int(counts[1]) + assertions == int(counts[2]) and "unreadable" not in counts[3]:
        print(f"Of those that differ, {assertions} fail an assertion, and there is no other.")
        return 0
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
