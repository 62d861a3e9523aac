"""Checks random kernels, and saves a reduced case of each kind of failure."""

import argparse
import collections
import itertools
import re
import sys
import time
from pathlib import Path

from cli import harness

from .generator import generate
from .reducer import reduce
from .runner import Runner
from .tree import source_text
from .ways import REFERENCE, every_way, has_doubles, name_of, one_way_each, programs_for, suits

POCL_BATCH = 25


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="saved kernels to check instead")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, help="stop after so many seeds")
    parser.add_argument("--seconds", type=float, help="stop after this time")
    parser.add_argument("--most-bytes", type=int, help="skip the seeds of longer kernels")
    parser.add_argument("--target", action="append", help="only this one, in three ways; by "
                        "default each kernel runs in one way on each family of targets")
    parser.add_argument("--peer", action="append", default=[],
                        choices=["pocl", "clang", "igc-xe-lp", "igc-gen9"],
                        help="also compare with PoCL, or clang's or IGC's binary in the simulator")
    parser.add_argument("--way", action="append", help="compare only with this peer, or these "
                        "options of 'cruller run', as in --way='-O0 --max-registers=20'")
    parser.add_argument("--failures", type=Path, default=harness.CRULLER.parent / "fuzz",
                        help="the folder for failing kernels, and for PoCL's answers")
    parser.add_argument("--no-reduce", action="store_true", help="save failing kernels whole")
    parser.add_argument("--tally", type=int, metavar="N",
                        help="after every N kernels, print how many have agreed on each target")
    parser.add_argument("--print", action="store_true", help="only print the first seed's kernel")
    return parser.parse_args()


class Campaign:
    def __init__(self, arguments, runner):
        self.arguments = arguments
        self.runner = runner
        self.checked = self.failed = 0
        self.agreed = collections.Counter()
        self.kinds_reduced = set()

    def ways(self, seed, targets):
        if self.arguments.way:
            return self.arguments.way
        return (every_way(seed, targets) if targets else one_way_each(seed)) + self.arguments.peer

    def check(self, name, source, ways):
        """The first failure, if any."""
        failures = self.runner.failures(source, ways)
        failed_ways = [failure.way for failure in failures]
        if REFERENCE not in failed_ways:
            self.agreed.update({*map(name_of, ways)} - {*map(name_of, failed_ways)})
        for failure in failures:
            print(f"{name}: {failure.way}: {failure.detail[:600]}", flush=True)
        return failures[0] if failures else None

    def reduced(self, program, failure):
        def still_fails(source):
            again = self.runner.failures(source, [failure.way] * (failure.way != REFERENCE))
            return again and again[0][:2] == failure[:2]

        return reduce(program, still_fails)

    def save(self, seed, program, failure):
        source = source_text(program)
        # Wrong results may each have a cause of their own. An error's message names its cause.
        if not self.arguments.no_reduce and failure.kind not in self.kinds_reduced:
            source = self.reduced(program, failure)
            self.kinds_reduced |= {failure.kind} - {"wrong result"}
        self.arguments.failures.mkdir(parents=True, exist_ok=True)
        path = self.arguments.failures / f"seed-{seed}.cl"
        path.write_text(f"// {failure.way}: {failure.kind}\n{source}")
        print(f"saved {path}, {len(source.splitlines())} lines", flush=True)

    def check_seed(self, seed):
        passes = True
        for program, source, ways in programs_for(seed, self.ways(seed, self.arguments.target)):
            failure = self.check(f"seed {seed}", source, ways)
            if failure and passes:
                self.save(seed, program, failure)
                passes = False
        return passes

    def check_file(self, path):
        source = path.read_text()
        recorded = [] if self.arguments.way else re.findall(r"\A// (-.*?): ", source)
        ways = self.ways(self.arguments.seed, self.arguments.target or harness.FAMILIES)
        return not self.check(path, source, recorded + [
            way for way in ways if has_doubles(way) or "cl_khr_fp64" not in source])

    def is_wanted(self, seed):
        """With a peer, only kernels that it can run count."""
        most_bytes, ways = self.arguments.most_bytes, self.arguments.way or self.arguments.peer
        if not most_bytes and not ways:
            return True
        source = source_text(generate(seed))
        is_short = not most_bytes or len(source) <= most_bytes
        return is_short and all(suits(way, source) for way in ways)

    def seeds(self):
        """PoCL gets their kernels ahead, many at a time."""
        arguments = self.arguments
        seeds = itertools.islice(filter(self.is_wanted, itertools.count(arguments.seed)),
                                 arguments.count)
        pocl_ways = [way for way in arguments.way or arguments.peer if name_of(way) == "pocl"]
        while batch := list(itertools.islice(seeds, POCL_BATCH if pocl_ways else 1)):
            for way in pocl_ways:
                self.runner.pocl(way).prepare([source_text(generate(seed)) for seed in batch])
            yield from batch

    def run(self):
        arguments, started = self.arguments, time.monotonic()
        checks = (map(self.check_file, arguments.files) if arguments.files
                  else map(self.check_seed, self.seeds()))
        for passes in checks:
            self.checked += 1
            self.failed += not passes
            if arguments.tally and self.checked % arguments.tally == 0:
                counts = ", ".join(f"{name} {count}" for name, count in self.agreed.most_common())
                print(f"of {self.checked} kernels, agreed: {counts}", flush=True)
            if arguments.seconds is not None and time.monotonic() - started > arguments.seconds:
                break


def main():
    arguments = parse_arguments()
    if arguments.print:
        with_doubles = all(map(has_doubles, arguments.target or []))
        print(source_text(generate(arguments.seed, with_doubles)), end="")
        return 0
    with Runner(arguments.failures / "pocl") as runner:
        campaign = Campaign(arguments, runner)
        try:
            campaign.run()
        except KeyboardInterrupt:
            print()
    print(f"{campaign.checked} kernels checked, {campaign.failed} failed")
    return 1 if campaign.failed else 0


if __name__ == "__main__":
    sys.exit(main())
