"""Reads the part of piglit's program-test format that the files in cases/ use."""

from typing import Dict, NamedTuple

import numpy as np

TYPES = {
    "char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16, "int": np.int32,
    "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
}
SETTINGS = {"name", "clc_version_min", "dimensions", "global_size", "local_size", "kernel_name"}


class Test(NamedTuple):
    settings: Dict[str, str]
    inputs: dict
    outputs: dict

    def size(self, key):
        return [int(word) for word in self.settings[key].split()][:int(self.settings["dimensions"])]

    def arguments(self):
        """A buffer that is only an output starts with every element wrong."""
        given = {**{position: ~value for position, value in self.outputs.items()}, **self.inputs}
        return [given[position] for position in range(len(given))]


def parse_argument(text):
    position, kind, *words = text.split()
    if kind != "buffer":
        (value,) = words
        return int(position), TYPES[kind](int(value, 0))
    element, length = words[0].rstrip("]").split("[")
    values = np.array([int(word, 0) for word in words[1:]], TYPES[element])
    return int(position), values.reshape(int(length))


def read_tests(path):
    """Each [test] section, with the settings of [config] under its own."""
    text = path.read_text()
    sections = []
    for line in text[text.index("/*!") + 3:text.index("!*/")].splitlines():
        key, _, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if key in ("[config]", "[test]"):
            sections.append(Test(dict(sections[0].settings) if sections else {}, {}, {}))
        elif key in ("arg_in", "arg_out"):
            position, argument = parse_argument(value)
            (sections[-1].inputs if key == "arg_in" else sections[-1].outputs)[position] = argument
        elif key in SETTINGS:
            sections[-1].settings[key] = value
        elif key:
            raise ValueError(f"{path}: cannot read '{line}'")
    return sections[1:]
