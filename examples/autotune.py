#!/usr/bin/env python3
"""Tunes a matrix product through ctypes: autotune.py [TARGET]

Every variant is compiled, on all processors. Those that spill are dropped by their statistics, and
the rest are measured. With a GPU, measure() would time a launch; here it asks the simulator.
libcruller.so.0 must be on the library path, and cruller on PATH.
"""

import ctypes
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, NamedTuple

SIZE = 128
SOURCE = b"""
kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void product(global const float *restrict a, global const float *restrict b, global float *c)
{
    uint column = get_global_id(0) * COLUMNS, row = get_global_id(1) * ROWS;
    float sums[ROWS][COLUMNS] = {0};
    #pragma unroll UNROLL
    for (uint k = 0; k < SIZE; k++)
        #pragma unroll
        for (uint y = 0; y < ROWS; y++)
            #pragma unroll
            for (uint x = 0; x < COLUMNS; x++)
                sums[y][x] += a[(row + y) * SIZE + k] * b[k * SIZE + column + x];
    #pragma unroll
    for (uint y = 0; y < ROWS; y++)
        #pragma unroll
        for (uint x = 0; x < COLUMNS; x++)
            c[(row + y) * SIZE + column + x] = sums[y][x];
}
"""
SPACE = {"ROWS": (1, 4, 16), "COLUMNS": (1, 4, 16), "UNROLL": (1, 4)}

library = ctypes.CDLL("libcruller.so.0")


def declare(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((f"cruller_{name}", library))


handle, string, size_t = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
compile_source = declare("compile", handle, string, string, size_t, ctypes.POINTER(string))
result_output = declare("result_output", handle, handle, ctypes.POINTER(size_t))
result_log = declare("result_log", string, handle)
result_kernel = declare("result_kernel", handle, handle, size_t)
result_free = declare("result_free", None, handle)
record_number = declare("record_number", ctypes.c_int64, handle, string)


class Variant(NamedTuple):
    macros: Dict[str, int]
    binary: bytes
    scratch_bytes: int


def build(target: str, macros: Dict[str, int]) -> Variant:
    words = [f"--target={target}", f"-DSIZE={SIZE}", *(f"-D{k}={v}" for k, v in macros.items())]
    options = (string * (len(words) + 1))(*(word.encode() for word in words), None)
    result = compile_source(b"product.cl", SOURCE, len(SOURCE), options)
    try:
        size = size_t()
        binary = result_output(result, ctypes.byref(size))
        if not binary:
            sys.exit(result_log(result).decode(errors="replace").rstrip())
        return Variant(macros, ctypes.string_at(binary, size.value),
                       record_number(result_kernel(result, 0), b"scratch_bytes"))
    finally:
        result_free(result)


def measure(variant: Variant) -> int:
    items = f"{SIZE // variant.macros['COLUMNS']},{SIZE // variant.macros['ROWS']}"
    command = ["cruller", "run", "-", f"--global={items}", "--profile=-",
               *(f"--arg={name}=random:{SIZE * SIZE}" for name in "abc")]
    return int(json.loads(subprocess.check_output(command, input=variant.binary))["cycles"])


def main() -> None:
    target = sys.argv[1] if len(sys.argv) > 1 else "gfx1100"
    points = [dict(zip(SPACE, values)) for values in itertools.product(*SPACE.values())]
    with ThreadPoolExecutor() as pool:  # ctypes lets go of the interpreter's lock during a call
        variants = list(pool.map(lambda macros: build(target, macros), points))
    kept = [variant for variant in variants if not variant.scratch_bytes]
    print(f"{len(variants)} variants for {target}, of which {len(variants) - len(kept)} spill")
    ranking = sorted((measure(variant), list(variant.macros.items())) for variant in kept)
    for cycles, macros in ranking[:5]:
        print(f"{cycles:9} cycles ", *(f"-D{k}={v}" for k, v in macros))


if __name__ == "__main__":
    main()
