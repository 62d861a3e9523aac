#!/usr/bin/env python3
"""Compares waves, scratch memory and spills with the vendor's compiler, over the corpus.

Nothing is run. The kernels where we do worse are listed. Exits with 1 if we refuse a program that
the peer accepts, but for one that needs something that Cruller is known to lack.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple

import corpus
from compilers import Cruller, Peer, argument_parser, cost_of, report_goal, report_refusal
from corpus import Program
from reference import INTEL_TARGETS

TARGETS = ["gfx1100", "gfx900", "xe-lp"]
LEAST_SHARE_WITH_WAVES = 0.95


class Pair(NamedTuple):
    name: str
    ours: Dict[str, Any]
    theirs: Dict[str, Any]


def list_worse(pairs: List[Pair], keys: List[str], is_worse: Callable[[int, int], bool]) -> int:
    """By the first key. The others are shown to explain it."""
    worse = [pair for pair in pairs if is_worse(pair.ours[keys[0]], pair.theirs[keys[0]])]
    for name, ours, theirs in worse:
        print(f"  {name:52}" + ", ".join(f"{key} {ours[key]} / {theirs[key]}" for key in keys))
    return len(worse)


def report_none_where_peer_has_none(pairs: List[Pair], peer: Peer, keys: List[str],
                                    verb: str) -> None:
    count = list_worse(pairs, keys, lambda ours, theirs: ours > 0 and theirs == 0)
    reverse = sum(pair.ours[keys[0]] == 0 and pair.theirs[keys[0]] > 0 for pair in pairs)
    report_goal(f"{peer.target}: {count} of {len(pairs)} kernels {verb} where {peer.name}'s do "
                f"not, and {reverse} the other way round", "none", count == 0)


def report(pairs: List[Pair], peer: Peer) -> None:
    if peer.target in INTEL_TARGETS:
        keys = ["spilled_grfs", "simd", "private_bytes"]
        report_none_where_peer_has_none(pairs, peer, keys, "spill")
        return
    fewer = list_worse(pairs, ["max_waves", "vgprs", "sgprs", "scratch_bytes"], int.__lt__)
    more = sum(pair.ours["max_waves"] > pair.theirs["max_waves"] for pair in pairs)
    share = 1 - fewer / len(pairs)
    report_goal(f"{peer.target}: {share:.1%} of {len(pairs)} kernels have at least clang's waves; "
                f"{fewer} have fewer and {more} more", f"{LEAST_SHARE_WITH_WAVES:.0%}",
                share >= LEAST_SHARE_WITH_WAVES)
    report_none_where_peer_has_none(pairs, peer, ["scratch_bytes", "private_bytes"], "use scratch")


def compare(cruller: Cruller, peer: Peer, programs: List[Program], binary: Path) -> bool:
    print(f"\n{peer.target}, ours / {peer.name}", flush=True)
    pairs, accepts_all = [], True
    for program in programs:
        their_binary = peer.binary(program)
        if not their_binary:
            continue
        cost = cost_of(cruller.command(peer.target, program, binary))
        if cost.error:
            accepts_all &= report_refusal(program, cost)
            continue
        ours = cruller.kernels(binary)
        theirs = cruller.kernels(their_binary) if ours else {}  # else IGC's is no whole zebin
        pairs += [Pair(f"{program.name} {name}", ours[name], theirs[name]) for name in ours]
    if pairs:
        report(pairs, peer)
    return accepts_all


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--target", action="append", help=f"default: {', '.join(TARGETS)}")
    parser.add_argument("--hashcat", type=int, default=0, metavar="N",
                        help="also one hashcat program in N, where the cache has the peer's binary")
    arguments = parser.parse_args()
    collections = corpus.measured(arguments.build / "corpus", arguments.hashcat)
    sample = collections.pop("hashcat", [])
    accepted = []
    for target in arguments.target or TARGETS:
        peer = Peer(target, arguments.build, arguments.cache)
        programs = [program for programs in collections.values() for program in programs]
        programs += [program for program in sample if peer.entry(program).exists()]
        with tempfile.TemporaryDirectory() as folder:
            accepted.append(compare(Cruller(arguments.build), peer, programs, Path(folder) / "out"))
    sys.exit(0 if all(accepted) else 1)


if __name__ == "__main__":
    main()
