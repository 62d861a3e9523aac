"""The runnable suite: kernels of the corpus and the examples, each with fixed inputs and a launch.

A launch is small, but long enough that loops outweigh what comes before them.
"""

import hashlib
import struct
from array import array
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, List, NamedTuple, Sequence, Tuple, Union

import corpus
from compilers import ROOT
from corpus import Program

if TYPE_CHECKING:
    Buffer = array[Any]
else:
    Buffer = array

Argument = Union[int, float, str, Buffer]  # a string is a value as `cruller run` takes it


class Case(NamedTuple):
    name: str
    program: Program
    kernel: str
    global_size: str
    local_size: str
    arguments: Sequence[Argument]


def floats(count: int, seed: int = 0, low: float = 0, high: float = 1) -> Buffer:
    draw = Random(seed).random
    return array("f", [low + (high - low) * draw() for _ in range(count)])


def integers(code: str, count: int, limit: int, seed: int = 0) -> Buffer:
    draw = Random(seed).random
    return array(code, [int(limit * draw()) for _ in range(count)])


def zeros(code: str, count: int) -> Buffer:
    return array(code, [0]) * count


def sparse_rows(rows: int, longest: int, width: int) -> Tuple[Buffer, Buffer, Buffer]:
    """A matrix in compressed rows of uneven length: starts, columns and values."""
    starts = array("i", [0, *accumulate(1 + each for each in integers("i", rows, longest, 1))])
    return starts, integers("i", starts[-1], width, 2), floats(starts[-1], 3, 0.1)


def clblast(folder: Path) -> List[Case]:
    def case(name: str, program: str, kernel: str, sizes: str, *arguments: Argument) -> Case:
        global_size, local_size = sizes.split("/")
        return Case(name, corpus.clblast_program(folder, program), kernel, global_size, local_size,
                    arguments)

    a, b, c = (floats(16384, seed, -1) for seed in range(3))
    gemv: List[Argument] = [a, 0, 128, b[:128], 0, 1, c[:128], 0, 1, 0, 0, 0, 0]
    return [
        case("xaxpy", "xaxpy", "Xaxpy", "256/64", 1000, 1.5, a[:1000], 0, 1, b[:2000], 0, 2),
        case("xaxpy-fastest", "xaxpy", "XaxpyFastest", "256/64", 4096, 1.5, a[:4096], b[:4096]),
        case("xdot", "xdot", "Xdot", "512/128", 8000, a, 0, 1, b, 0, 1, zeros("f", 4), 0),
        case("xnrm2", "xnrm2", "Xnrm2", "512/128", 8000, a, 0, 1, zeros("f", 4)),
        case("xamax", "xamax", "Xamax", "512/128", 8000, a, 0, 1, zeros("f", 4), zeros("I", 4)),
        case("xgemv", "xgemv", "Xgemv", "64/64", 128, 128, 1.5, 0.5, 0, *gemv),
        case("xgemv-fast", "xgemv", "XgemvFast", "64/64", 256, 64, 1.5, 0.5, 0, a, 0, 256, b[:64],
             0, 1, c[:256], 0, 1, 0, 0, 0, 0),
        case("xgemv-rotated", "xgemv", "XgemvFastRot", "128/32", 128, 128, 1.5, 0.5, 1, *gemv),
        case("xger", "xger", "Xger", "32,16/16,4", 60, 30, 1.5, a[:60], 0, 1, b[:30], 0, 1,
             c[:1800], 0, 60, 0),
        case("xgemm", "xgemm", "Xgemm", "16,16/16,16", 128, 128, 64, 1.5, 0.5, a, b, c, 0, 0),
        case("xgemm-direct", "xgemm-direct", "XgemmDirectNN", "24,16/8,8", 72, 64, 100, 1.5, 0.5,
             a, 0, 72, b, 0, 64, c, 0, 72, 0, 0, 0),
        case("transpose", "transpose", "TransposePadMatrix", "32,32/16,16", 60, 50, 60, 0,
             a[:3000], 64, 64, 64, 0, zeros("f", 4096), 1.5, 0),
    ]


class HashMode(NamedTuple):
    """How one of hashcat's kernels sees a hash. It compares before the initial state is added."""
    program: str
    algorithm: str
    word: str  # in struct's notation, with the byte order
    length_at: int  # which word of the block holds the length
    compared: Sequence[Tuple[int, int]]  # words of the digest, each with its initial value


HASH_MODES = [
    HashMode("m00000", "md5", "<I", 14,
             [(0, 0x67452301), (3, 0x10325476), (2, 0x98badcfe), (1, 0xefcdab89)]),
    HashMode("m00100", "sha1", ">I", 15,
             [(3, 0x10325476), (4, 0xc3d2e1f0), (2, 0x98badcfe), (1, 0xefcdab89)]),
    HashMode("m01400", "sha256", ">I", 15,
             [(3, 0xa54ff53a), (7, 0x5be0cd19), (2, 0x3c6ef372), (6, 0x1f83d9ab)]),
    HashMode("m01700", "sha512", ">Q", 15, [(7, 0x5be0cd19137e2179), (3, 0xa54ff53a5f1d36f1)]),
]


def compared_words(mode: HashMode, message: bytes) -> List[int]:
    digest = hashlib.new(mode.algorithm, message).digest()
    words = [word for (word,) in struct.iter_unpack(mode.word, digest)]
    return [(words[at] - initial) >> shift & 0xffffffff for at, initial in mode.compared
            for shift in range(0, 8 * struct.calcsize(mode.word), 32)]


def hash_search(mode: HashMode, program: Program) -> Case:
    """Tries 8 beginnings with each of 64 endings. Just one pair has the hash that is sought."""
    beginnings = [b"pre%d" % index for index in range(8)]
    endings = [b"word%04d" % index for index in range(64)]
    order = mode.word[0]
    candidates = array("I")
    for ending in endings:
        block = list(struct.unpack(f"{order}64I", (bytes(4) + ending + b"\x80").ljust(256, b"\0")))
        block[mode.length_at] = 8 * 12
        candidates.extend([*block, 12])
    sought = compared_words(mode, beginnings[5] + endings[37])
    mask, shifts = 255, (5, 13)
    bitmaps = [zeros("I", mask + 1) for _ in range(8)]
    for bitmap, (shift, word) in zip(bitmaps, [(s, word) for s in shifts for word in sought]):
        bitmap[word >> shift & mask] = 1 << word % 32
    parameters = struct.pack("<11I4x2Q", mask, *shifts, 0, 0, 0, len(beginnings), 1, 0, 0, 0, 0,
                             len(endings))
    return Case(mode.algorithm, program, f"{mode.program}_m04", "64", "64", [
        candidates, "null", "null", array("I", struct.unpack(f"{order}8I", b"".join(beginnings))),
        "null", "null", *bitmaps, zeros("I", 8), array("I", [sought[i] for i in (0, 3, 2, 1)]),
        zeros("I", 1), "null", "null", zeros("I", 1), *["null"] * 4, array("I", parameters)])


def hashcat(folder: Path) -> List[Case]:
    programs = {program.name: program for program in corpus.benchmark(folder)}
    options = corpus.hashcat_options(folder)
    lengths = integers("i", 64, 200)
    messages = array("I", b"".join(Random(length).randbytes(length).ljust(256, b"\0")
                                   for length in lengths))
    digests = Program("digests", ROOT / "tests/cli/kernels/digests.cl",
                      [*options, "-DNAME=sha256", "-DWORD=u32"])
    return [
        *(hash_search(mode, programs[mode.program]) for mode in HASH_MODES),
        Case("sha256-stream", digests, "digest", "64", "64",
             [messages, 64, lengths, zeros("I", 512)]),
        Case("aes", Program("aes", ROOT / "bench/kernels/aes.cl", options), "aes", "64", "64",
             [integers("I", 256, 2**32), 8, integers("I", 2048, 2**32, 1)]),
    ]


def everyday(folder: Path) -> List[Case]:
    programs = {program.name: program for program in corpus.everyday(folder)}
    image = floats(4096, 0, 1, 100)
    starts, columns, values = sparse_rows(8, 400, 1024)
    corrections: List[Argument] = []
    for seed in range(5):
        corrections += [1, floats(1024, seed, 0.5)]
    return [
        Case("convolution", programs["silx-convolution"], "convol_2D_XY", "32,16,1", "16,4,1",
             [image[:512], zeros("f", 512), floats(25), 5, 5, 32, 16, 1]),
        Case("median-filter", programs["silx-medfilt"], "medfilt2d", "32,2", "32,1",
             [image[:16], zeros("f", 16), "local:1024", 7, 7, 8, 2]),
        # One wave a group, as clang 22 leaves out gfx11's wait before a barrier that heads a loop.
        Case("bitonic-sort", programs["silx-bitonic"], "bsort_all", "128", "32",
             [image[:1024], "local:1024"]),
        Case("max-min", programs["silx-max_min"], "max_min_reduction_stage1", "256", "64",
             [image, zeros("f", 8), 4096, "local:512"]),
        Case("csr-integrate", programs["pyfai-ocl_azim_CSR"], "csr_integrate", "512", "64",
             [image[:1024], values, columns, starts, 8, 1, -1.0, 1, *[zeros("f", 8)] * 3]),
        Case("corrections", programs["pyfai-preprocess"], "corrections", "1024", "64",
             [image[:1024], *corrections, 1, array("b", [each > 90 for each in image[:1024]]), 1,
              50.0, 2.0, 1.5, zeros("f", 1024)]),
    ]


def probed_table(size: int, keys: Sequence[int]) -> Buffer:
    """As examples/hash_table.cl reads it."""
    table = zeros("Q", size)
    for key in keys:
        mixed = (key ^ key >> 30) * 0xbf58476d1ce4e5b9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb % 2**64
        slot = mixed ^ mixed >> 31
        while table[slot % size]:
            slot += 1
        table[slot % size] = key
    return table


def examples() -> List[Case]:
    def case(name: str, sizes: str, *arguments: Argument) -> Case:
        global_size, local_size = sizes.split("/")
        return Case(name, Program(name, ROOT / "examples" / f"{name}.cl", []), name, global_size,
                    local_size, arguments)

    a, b = floats(4096, 1, -1), floats(4096, 2, -1)
    keys = integers("Q", 1024, 2**64)
    return [
        case("saxpy", "1024/64", 1000, 1.5, a[:1000], b[:1000]),
        case("gemm", "16,8/8,8", 64, 64, a[:2048], b, zeros("f", 2048)),
        case("spmv", "256/64", 250, *sparse_rows(250, 32, 4096), a, zeros("f", 250)),
        case("reduce", "512/128", 8000, integers("i", 8000, 1000), zeros("i", 1), "local:512"),
        case("histogram", "256/128", 8000, integers("B", 8000, 256), zeros("I", 256)),
        case("scan", "256/128", integers("i", 512, 1000), zeros("i", 512), zeros("i", 2),
             "local:1024"),
        case("compact", "512/128", 0.25, a[:512], zeros("f", 512), zeros("I", 4)),
        case("heat", "32,8/32,4", 32, 8, 16, 0.1, a, zeros("f", 4096)),
        case("sobel", "64,16/16,8", 60, 16, integers("B", 960, 64), zeros("B", 960)),
        case("merge_sort", "256/128", integers("I", 256, 1000), "local:512"),
        case("nbody", "128/64", 0.01, 0.1, floats(512), a[:512], zeros("f", 512), "local:1024"),
        case("fft", "256/64", a[:1024]),
        case("black_scholes", "256/64", 0.05, 0.2, floats(256, 1, 50, 150), floats(256, 2, 50, 150),
             floats(256, 3, 0.25, 5), zeros("f", 256), zeros("f", 256)),
        case("kmeans", "128/64", 120, 8, 16, a[:1920], b[:128], zeros("i", 120)),
        case("collatz", "128/64", 1000, zeros("I", 128)),
        case("mandelbrot", "32,16/16,4", -2.0, -0.75, 0.09, 64, zeros("i", 512)),
        case("binary_search", "256/64", 4096, array("i", range(0, 8192, 2)),
             integers("i", 256, 8192), zeros("i", 256)),
        case("hash_table", "512/64", 1024, probed_table(1024, keys[:640]),
             array("i", range(1024)), keys[256:768], zeros("i", 512)),
        case("substring", "128/64", integers("B", 4000, 3), 4000, array("B", [0, 1, 2, 1, 0]), 5,
             32, zeros("I", 1)),
        case("queens", "8,8/8,8", 8, zeros("I", 1)),
    ]


def cases(folder: Path) -> List[Case]:
    """`folder` holds the corpus."""
    return clblast(folder) + hashcat(folder) + everyday(folder) + examples()
