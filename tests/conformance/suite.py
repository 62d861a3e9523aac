"""Runs checks on several processes, shows progress, and counts the outcomes."""

import os
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, NamedTuple

CRULLER = Path(os.environ.get("CRULLER", Path(__file__).parents[2] / "build" / "cruller")).resolve()
CORPUS = CRULLER.parent / "corpus"
TIMEOUT = 1200
PASS, FAIL, SKIP = "pass", "fail", "skip"


class Outcome(NamedTuple):
    result: str
    reason: str = ""


class Check(NamedTuple):
    group: str
    name: str
    run: Callable[[], Outcome]


def on_driver(target, command, cwd=None, **variables):
    """The exit status and all the output of a host program that runs on one of our devices."""
    try:
        done = subprocess.run([CRULLER, "exec", "--target", target, "--", *command], cwd=cwd,
                              env={"CRULLER_OPTIONS": "--verify", **os.environ, **variables},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, errors="replace", timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        return 1, f"error: no end after {TIMEOUT} seconds"
    return done.returncode, done.stdout


def failure(output):
    """With the lines that say most."""
    lines = output.strip().splitlines()
    telling = [line for line in lines if "error" in line.lower()]
    return Outcome(FAIL, "\n      ".join(line[:200] for line in telling[:3] or lines[-3:]))


def show_progress(done, total, failures):
    line = f"[{done}/{total}] {failures} failed"
    if sys.stderr.isatty():
        print(line, end="\r" if done < total else "\n", file=sys.stderr)
    elif done % 100 == 0:
        print(line, file=sys.stderr)


def report(outcomes):
    skipped, counts = defaultdict(list), defaultdict(Counter)
    for check, outcome in outcomes:
        counts[check.group][outcome.result] += 1
        if outcome.result == SKIP:
            skipped[outcome.reason].append(f"{check.group}: {check.name}")
    for reason, names in sorted(skipped.items()):
        print(f"skipped: {reason}", *names, sep="\n    ")
    print(f"\n{'':20}{PASS:>6}{FAIL:>6}{SKIP:>6}")
    for group, count in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{group:20}{count[PASS]:6}{count[FAIL]:6}{count[SKIP]:6}")


def run_checks(checks, jobs):
    """Whether some passed and none failed."""
    outcomes, failures = [], 0
    with ThreadPoolExecutor(jobs) as pool:
        for check, outcome in zip(checks, pool.map(lambda check: check.run(), checks)):
            outcomes.append((check, outcome))
            if outcome.result == FAIL:
                failures += 1
                print(f"FAIL {check.group}: {check.name}\n      {outcome.reason}", flush=True)
            show_progress(len(outcomes), len(checks), failures)
    report(outcomes)
    return not failures and any(outcome.result == PASS for _, outcome in outcomes)
