"""Checks random kernels, and saves a reduced case of each kind of failure."""

import argparse
import itertools
import re
import sys
import time
from pathlib import Path

from cli import harness

from .generator import generate
from .reducer import reduce
from .runner import REFERENCE, Runner, has_doubles, simulated_targets, ways_for
from .tree import source_text


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="saved kernels to check instead")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, help="stop after so many seeds")
    parser.add_argument("--seconds", type=float, help="stop after this time")
    parser.add_argument("--target", action="append", help="only this one; by default the seeds "
                        "take turns at all of them")
    parser.add_argument("--peer", action="append", default=[],
                        choices=["pocl", "clang", "igc-xe-lp", "igc-gen9"],
                        help="also compare with PoCL, or clang's or IGC's binary in the simulator")
    parser.add_argument("--way", action="append", help="compare only with this peer, or these "
                        "options of 'cruller run', as in --way='-O0 --max-registers=20'")
    parser.add_argument("--failures", type=Path, default=harness.CRULLER.parent / "fuzz",
                        help="the folder for failing kernels")
    parser.add_argument("--no-reduce", action="store_true", help="save failing kernels whole")
    parser.add_argument("--print", action="store_true", help="only print the first seed's kernel")
    return parser.parse_args()


class Campaign:
    def __init__(self, arguments, runner):
        self.arguments = arguments
        self.runner = runner
        self.targets = arguments.target or simulated_targets()
        self.checked = self.failed = 0
        self.kinds_reduced = set()

    def check(self, name, source, seed, targets):
        recorded = re.findall(r"\A// (-.*?): ", source)
        ways = self.arguments.way or recorded + ways_for(source, seed, targets,
                                                         self.arguments.peer)
        failure = self.runner.first_failure(source, ways)
        self.checked += 1
        if failure:
            self.failed += 1
            print(f"{name}: {failure.way}: {failure.detail[:600]}", flush=True)
        return failure

    def reduced(self, program, failure):
        def still_fails(source):
            again = self.runner.first_failure(source, [failure.way] * (failure.way != REFERENCE))
            return again and again[:2] == failure[:2]

        return reduce(program, still_fails)

    def program_for(self, seed):
        target = self.targets[seed % len(self.targets)]
        return target, generate(seed, has_doubles(target))

    def check_seed(self, seed):
        target, program = self.program_for(seed)
        source = source_text(program)
        failure = self.check(f"seed {seed}", source, seed, [target])
        if not failure:
            return
        # Wrong results may each have a cause of their own. An error's message names its cause.
        if not self.arguments.no_reduce and failure.kind not in self.kinds_reduced:
            source = self.reduced(program, failure)
            self.kinds_reduced |= {failure.kind} - {"wrong result"}
        self.arguments.failures.mkdir(parents=True, exist_ok=True)
        path = self.arguments.failures / f"seed-{seed}.cl"
        path.write_text(f"// {failure.way}: {failure.kind}\n{source}")
        print(f"saved {path}, {len(source.splitlines())} lines", flush=True)

    def run(self):
        arguments, started = self.arguments, time.monotonic()
        for path in arguments.files:
            self.check(path, path.read_text(), arguments.seed, sorted(set(self.targets)))
        seeds = itertools.islice(itertools.count(arguments.seed), arguments.count)
        for seed in [] if arguments.files else seeds:
            if arguments.seconds is not None and time.monotonic() - started > arguments.seconds:
                break
            self.check_seed(seed)


def main():
    arguments = parse_arguments()
    if arguments.print:
        print(source_text(Campaign(arguments, None).program_for(arguments.seed)[1]), end="")
        return 0
    with Runner() as runner:
        campaign = Campaign(arguments, runner)
        try:
            campaign.run()
        except KeyboardInterrupt:
            print()
    print(f"{campaign.checked} kernels checked, {campaign.failed} failed")
    return 1 if campaign.failed else 0


if __name__ == "__main__":
    sys.exit(main())
