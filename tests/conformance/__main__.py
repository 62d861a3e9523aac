"""Runs other people's OpenCL tests on one of our devices. Exits with 1 if any fails."""

import argparse
import os
import re
import sys
from functools import partial

from . import clients, llvm, piglit, spirv
from .suite import run_checks

GROUPS = {
    "api": piglit.api,
    "build": partial(piglit.from_source, "build"),
    "execute": partial(piglit.from_source, "execute"),
    "generated": partial(piglit.from_source, "generated"),
    "peer": piglit.from_peer,
    "spirv-O0": partial(spirv.checks, "-O0"),
    "spirv-O2": partial(spirv.checks, "-O2"),
    **{group: partial(llvm.checks, group) for group in llvm.CONFIGURATIONS},
    "clients": clients.host_programs,
    "sources": clients.sources,
}


def main():
    parser = argparse.ArgumentParser(prog="conformance", description=__doc__)
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--only", default="", metavar="REGEX", help="only tests with such a name")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth test")
    parser.add_argument("--sample", type=int, default=1, metavar="N",
                        help="only each Nth of the execute and generated tests")
    parser.add_argument("groups", nargs="*", metavar="GROUP",
                        help=f"of {', '.join(GROUPS)}; all by default")
    arguments = parser.parse_args()
    if set(arguments.groups) - set(GROUPS):
        parser.error(f"the groups are {', '.join(GROUPS)}")
    checks = [check for group in arguments.groups or GROUPS
              for check in GROUPS[group](arguments.target) if re.search(arguments.only, check.name)]
    checks = [check for position, check in enumerate(checks)
              if position % arguments.sample == 0 or check.group not in ("execute", "generated")]
    sys.exit(0 if run_checks(checks[::arguments.every], arguments.jobs) else 1)


main()
