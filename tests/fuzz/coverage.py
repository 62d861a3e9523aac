"""Says which algebraic rules and which lines of the compiler the random kernels reach.

The compiler must be built for gcov, as `make coverage` does. Each seed is compiled in the ways in
which the campaign runs it. Rare rules need more kernels than the back ends do, so further seeds are
only optimised, which is far quicker.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cli import harness

from .launch import launch_of
from .rules import all_rules
from .ways import one_way_each, programs_for

BUILD = harness.CRULLER.parent
PARTS = ["src/opt", "src/machine", "src/amd/codegen", "src/intel/codegen"]
MATCHERS = "rule_matchers.inc"

# Files that make text for people, and no code.
VIEWS = re.compile(r"/(print|print_\w+|trace|trace_\w+|names|debug_lines)\.[ch]$")


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m fuzz.coverage", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="how many seeds")
    parser.add_argument("--further", type=int, default=0, help="how many more to only optimise")
    parser.add_argument("--add", action="store_true", help="add to the counts of earlier runs")
    return parser.parse_args()


def compile_kernels(seeds, ways_of):
    """Says whether all compiled."""
    all_compiled = True
    with tempfile.TemporaryDirectory(prefix="cruller-coverage-") as folder:
        for seed in seeds:
            for _, source, ways in programs_for(seed, ways_of(seed)):
                Path(folder, "kernel.cl").write_text(source)
                for way in ways:
                    command = [harness.CRULLER, "-j1", "-w", "kernel.cl", "-o", "kernel.bin",
                               *launch_of(source).options, *way.split()]
                    if subprocess.run(command, cwd=folder).returncode:
                        print(f"seed {seed} failed with {way}", file=sys.stderr)
                        all_compiled = False
    return all_compiled


def line_counts():
    """By file and line, how often it ran. A header's lines are summed over its users."""
    counts = {}
    for notes in BUILD.rglob("*.gcno"):
        if not any(part in str(notes) for part in [*PARTS, "src/ir/rules.c"]):
            continue
        report = harness.execute(["gcov", "--json-format", "--stdout", notes], cwd=BUILD).stdout
        for file in json.loads(report)["files"]:
            lines = counts.setdefault((BUILD / file["file"]).resolve(), {})
            for line in file["lines"]:
                lines[line["line_number"]] = lines.get(line["line_number"], 0) + line["count"]
    return counts


def report_rules(counts):
    """The matchers come in the order of their operations, and within one in the file's order."""
    operations = re.findall(r'^IR_OP\(\w+, "(\w+)"', (harness.ROOT / "src/ir/ops.def").read_text(),
                            re.MULTILINE)
    rules = sorted(all_rules(), key=lambda rule: operations.index(rule.pattern.head))
    path = next(path for path in counts if path.name == MATCHERS)
    fired = [counts[path].get(number, 0)
             for number, text in enumerate(path.read_text().splitlines(), 1)
             if text.strip() == "return r0;"]
    unreached = sorted(rule[:2] for rule, count in zip(rules, fired, strict=True) if not count)
    for line, text in unreached:
        print(f"algebra.rules:{line}: {text}")
    return "algebraic rules", len(rules) - len(unreached), len(rules)


def report_lines(counts, part):
    reached = total = 0
    for path, lines in sorted(counts.items()):
        if not path.is_relative_to(harness.ROOT / part) or VIEWS.search(str(path)):
            continue
        total += len(lines)
        reached += sum(map(bool, lines.values()))
        texts = path.read_text().splitlines()
        for is_reached, run in itertools.groupby(sorted(lines), lambda number: lines[number] > 0):
            first, *rest = run
            if not is_reached:
                span = f"{first}-{rest[-1]}" if rest else first
                print(f"{path.relative_to(harness.ROOT)}:{span}: {texts[first - 1].strip()}")
    return f"lines of {part}", reached, total


def main():
    arguments = parse_arguments()
    for data in [] if arguments.add else BUILD.rglob("*.gcda"):
        data.unlink()
    end = arguments.seed + arguments.count
    all_compiled = compile_kernels(range(arguments.seed, end), one_way_each)
    all_compiled &= compile_kernels(range(end, end + arguments.further), lambda _: ["--emit=ir"])
    counts = line_counts()
    print("Never reached:")
    totals = [report_rules(counts), *(report_lines(counts, part) for part in PARTS)]
    print("\nReached:")
    for what, reached, total in totals:
        print(f"{what:28} {reached:5} of {total:5}  {reached / total:6.1%}")
    return 0 if all_compiled else 1


if __name__ == "__main__":
    sys.exit(main())
