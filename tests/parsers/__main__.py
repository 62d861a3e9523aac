"""Runs libFuzzer on our parsers, side by side, and says what each tried and found."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .seeds import MOST_BYTES, SOURCES, dictionary, write_seeds


def search(parser, options):
    """Prints one row, and says whether nothing was found. The corpus stays for the next run."""
    folder = options.folder.resolve() / parser
    corpus, findings, log = folder / "corpus", folder / "findings", folder / "log"
    findings.mkdir(parents=True, exist_ok=True)
    for old in findings.iterdir():  # tried again, so that each is found again until it is mended
        old.rename(corpus / old.name)
    if not corpus.exists():
        corpus.mkdir()
        with tempfile.TemporaryDirectory() as scratch:
            write_seeds(parser, options.cruller.resolve(), Path(scratch), corpus)
    (folder / "dictionary").write_text(dictionary(parser))

    start = time.monotonic()
    with log.open("w") as output:
        process = subprocess.Popen(
            [options.fuzzer, f"--parser={parser}", f"--findings={findings}", corpus,
             f"-dict={folder}/dictionary", f"-artifact_prefix={findings}/",
             f"-max_total_time={options.seconds}", f"-max_len={MOST_BYTES}", "-mutate_depth=3",
             "-timeout=0", "-report_slow_units=100000", "-rss_limit_mb=4096", "-reload=0",
             "-print_final_stats=1"], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    inputs, edges = (int(["0", *re.findall(pattern, text)][-1])
                     for pattern in (r"number_of_executed_units: (\d+)", r" cov: (\d+)"))
    found = max(len(list(findings.iterdir())), status != 0)
    print(f"{parser:12} {time.monotonic() - start:7.0f} {usage.ru_utime + usage.ru_stime:7.0f} "
          f"{inputs:11,} {edges:7,} {found:8}", f"see {log}" if found else "", flush=True)
    return not found


def main():
    arguments = argparse.ArgumentParser(prog="python3 -m parsers", description=__doc__)
    arguments.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(SOURCES))
    arguments.add_argument("--fuzzer", type=Path, required=True)
    arguments.add_argument("--cruller", type=Path, required=True, help="makes seeds")
    arguments.add_argument("--folder", type=Path, required=True, help="for corpora and findings")
    arguments.add_argument("--seconds", type=int, default=60, help="for each parser")
    arguments.add_argument("--jobs", type=int, default=os.cpu_count())
    options = arguments.parse_args()
    for parser in set(options.parsers) - set(SOURCES):
        arguments.error(f"there is no parser '{parser}'")
    print(f"{'parser':12} {'wall s':>7} {'CPU s':>7} {'inputs':>11} {'edges':>7} findings",
          flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all([*pool.map(lambda parser: search(parser, options),
                                   options.parsers or SOURCES)]) else 1


sys.exit(main())
