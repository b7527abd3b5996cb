#!/usr/bin/env python3
"""Run `mirstep verify` on corpora, with the llc of one version. Exits 0 when every function matches."""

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
        return subprocess.run([*command, *files], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
