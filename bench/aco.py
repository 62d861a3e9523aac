#!/usr/bin/env python3
"""Compiles compute shaders for gfx1100 with Cruller and with Mesa's ACO, and compares them.

Both run in one process and take turns. Time is CPU time from SPIR-V to machine code, so ACO's
includes RADV's NIR passes. RADV's cache is off, and it needs no GPU.
"""

import argparse
import json
import os
import platform
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median
from typing import Dict, List, Tuple

from compilers import output_of

SHADERS = [("saxpy", 1), ("bodies", 1), ("cipher", 4), ("product", 4), ("product", 8),
           ("march", 4), ("cipher", 40), ("march", 12), ("cipher", 140)]
COLUMNS = {"instructions": "Instructions", "vgprs": "VGPRs", "sgprs": "SGPRs",
           "code_bytes": "Code size"}
RADV = {"VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json",
        "RADV_DEBUG": "nocache", "RADV_FORCE_FAMILY": "gfx1100", "RADV_PERFTEST": "cswave32"}


def compare(build: Path, name: str, size: int, rounds: int, module: str) -> Tuple[float, float]:
    """Prints a row. Returns ACO's time over ours, and our code's size over ACO's."""
    source = Path(__file__).parent / "shaders" / f"{name}.comp"
    output_of(["glslangValidator", "--target-env", "vulkan1.1", f"-DSIZE={size}", str(source),
               "-o", module])
    figures: Dict[str, List[float]] = defaultdict(list)
    for line in output_of([str(build / "time_shader"), module, str(rounds)]).splitlines():
        key, _, value = line.partition(": ")
        figures[key].append(float(value))
    statistics = output_of([str(build / "cruller"), "stats", "--json", module])
    (kernel,) = json.loads(statistics)["kernels"]
    ours, theirs = median(figures["ours"]), median(figures["theirs"])
    print(f"{f'{name} {size}':12}{ours * 1e3:7.2f} /{theirs * 1e3:7.2f}{theirs / ours:7.1f}x"
          + "".join(f"{kernel[key]:7} /{figures[title][0]:6.0f}" for key, title in COLUMNS.items()),
          flush=True)
    return theirs / ours, kernel["code_bytes"] / figures["Code size"][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--rounds", type=int, default=11, help="timed compiles of each shader")
    arguments = parser.parse_args()
    os.environ.update(RADV)
    print(f"\n{'ours / ACO':12}{'CPU time, ms':>16}{'ratio':>8}"
          + "".join(f"{title:>15}" for title in COLUMNS.values()))
    with tempfile.TemporaryDirectory() as folder:
        speedups, sizes = zip(*(
            compare(arguments.build.resolve(), name, size, arguments.rounds, f"{folder}/shader.spv")
            for name, size in SHADERS))
    print(f"\nCPU time: {geometric_mean(speedups):.1f} times less than ACO's as a geometric mean, "
          f"and {min(speedups):.1f} at worst")
    print(f"Code size, geometric mean: {geometric_mean(sizes):.2f} times ACO's")


if __name__ == "__main__":
    main()
