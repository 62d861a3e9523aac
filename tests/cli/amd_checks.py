"""Checks of an AMD code object that rest on LLVM's tools and on none of our code.

Each raises AssertionError. Files that they make go beside the binary.
"""

import re
import struct
from collections import namedtuple
from pathlib import Path

from harness import CRULLER, execute

Section = namedtuple("Section", "address data")
Symbol = namedtuple("Symbol", "address size kind")

ENTRY_OFFSET = slice(16, 24)  # in a kernel descriptor
GETPC_MASK, GETPCS = 0xff80ffff, (0xbe804700, 0xbe801c00)  # on gfx11 and gfx9


class Elf:
    """The sections, symbols and relocations of a 64-bit little-endian file."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        self.identity = data[:24] + data[48:52]  # class, ABI, type, machine and flags
        table, = struct.unpack_from("<Q", data, 40)
        count, names = struct.unpack_from("<HH", data, 60)
        headers = [struct.unpack_from("<IIQQQQ", data, table + 64 * i) for i in range(count)]
        sections = [Section(address, data[at:at + size]) for _, _, _, address, at, size in headers]
        self.sections = {string_at(sections[names].data, header[0]): section
                         for header, section in zip(headers, sections)}
        self.symbols = self.symbol_table(".symtab", ".strtab")
        self.exported = self.symbol_table(".dynsym", ".dynstr")

    def entries(self, section, layout):
        return struct.iter_unpack(layout, self.sections.get(section, Section(0, b"")).data)

    def symbol_table(self, table, strings):
        return {string_at(self.sections[strings].data, name): Symbol(address, size, (info, other))
                for name, info, other, _, address, size in self.entries(table, "<IBBHQQ")
                if info & 15 in (1, 2)}

    def contents(self, symbol):
        for section in self.sections.values():
            start = symbol.address - section.address
            if section.address and 0 <= start <= len(section.data) - symbol.size:
                return bytearray(section.data[start:start + symbol.size])
        raise AssertionError(f"no section holds {symbol}")


def string_at(table, offset):
    return table[offset:table.index(0, offset)].decode(errors="replace")


def require(condition, message):
    if not condition:
        raise AssertionError(message)


def assemble(source, target):
    output = Path(f"{source}.o")
    result = execute(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}",
                      "-filetype=obj", source, "-o", output])
    require(not result.stderr, f"llvm-mc warns:\n{result.stderr[:2000]}")
    return output


def check_encodings(binary, target="gfx1100"):
    """LLVM disassembles all of the code, and assembles that text to the same bytes."""
    listing = execute(["llvm-objdump-22", "-d", "-z", binary]).stdout
    lines = [line.partition("//")[0] for line in listing.splitlines() if line.startswith("\t")]
    unknown = [line for line in lines if re.search(r"\.long|\.byte|[Ii]nvalid", line)]
    require(not unknown, f"LLVM does not know {unknown[:5]}")
    source = Path(f"{binary}.objdump.s")
    source.write_text("\n".join(lines) + "\n")
    ours, theirs = (Elf(path).sections[".text"] for path in (binary, assemble(source, target)))
    require_same_bytes("the code", ours.data, theirs.data)


def require_same_bytes(what, ours, theirs):
    if ours != theirs:
        at = next((i for i, (a, b) in enumerate(zip(ours, theirs)) if a != b),
                  min(len(ours), len(theirs))) & ~3
        raise AssertionError(f"{what} differs from LLVM's at byte {at:#x}: "
                             f"{ours[at:at + 12].hex()}, not {theirs[at:at + 12].hex()}")


def check_metadata(binary):
    """LLVM's verifier accepts the note, and finds nothing amiss in the file's tables."""
    result = execute(["llvm-readelf-22", "--all", "--hash-symbols", binary], errors="replace")
    require(not result.stderr, f"llvm-readelf warns:\n{result.stderr[:2000]}")
    require("Invalid AMDGPU Metadata" not in result.stdout, "the metadata is invalid")
    require("amdhsa.kernels:" in result.stdout, "there is no metadata")


def without_addresses(elf, name):
    """A symbol's bytes with its addresses zeroed, and where each of those pointed, by offset."""
    symbol = elf.symbols[name]
    data, pointers = elf.contents(symbol), {}
    if name.endswith(".kd"):
        pointers[ENTRY_OFFSET.start] = symbol.address + struct.unpack("<q", data[ENTRY_OFFSET])[0]
        data[ENTRY_OFFSET] = bytes(8)
    for address, _, target in elf.entries(".rela.dyn", "<QQq"):
        at = address - symbol.address
        if 0 <= at < symbol.size:
            pointers[at] = target
            data[at:at + 8] = bytes(8)
    if symbol.kind[0] & 15 == 2:
        words = struct.unpack(f"<{len(data) // 4}I", data)
        for i, word in enumerate(words[:-4]):
            # s_getpc_b64 and two additions of literals.
            if word & GETPC_MASK in GETPCS and all(~words[i + j] & 0xff00 == 0 for j in (1, 3)):
                distance, = struct.unpack("<q", struct.pack("<II", words[i + 2], words[i + 4]))
                pointers[4 * i] = symbol.address + 4 * (i + 1) + distance
                data[4 * i + 8:4 * i + 12] = data[4 * i + 16:4 * i + 20] = bytes(4)
    return data, pointers


def check_assembly(binary, assembly, target="gfx1100"):
    """llvm-mc and lld make the same code, descriptors, data and metadata from the -S output."""
    linked = Path(f"{assembly}.hsaco")
    execute(["ld.lld-22", "-shared", "--no-undefined", assemble(assembly, target), "-o", linked])
    ours, theirs = Elf(binary), Elf(linked)
    require(ours.identity == theirs.identity, "the ELF headers differ")
    require_same_bytes("the note", ours.sections[".note"].data, theirs.sections[".note"].data)
    require(len(ours.sections[".text"].data) == len(theirs.sections[".text"].data),
            "the code is padded differently")
    for mine, llvms in ((ours.symbols, theirs.symbols), (ours.exported, theirs.exported)):
        shapes = [{name: symbol[1:] for name, symbol in table.items()} for table in (mine, llvms)]
        require(shapes[0] == shapes[1], f"the symbols differ: {shapes}")
    # A pointer is the same if it has moved along with some symbol that it points into.
    moves = [(symbol.address, theirs.symbols[name].address - symbol.address, symbol.size)
             for name, symbol in ours.symbols.items()]
    for name in ours.symbols:
        data, pointers = without_addresses(ours, name)
        their_data, their_pointers = without_addresses(theirs, name)
        require_same_bytes(name, data, their_data)
        require(pointers.keys() == their_pointers.keys(), f"{name} holds other addresses")
        for at, address in pointers.items():
            require(any(start <= address <= start + size and address + move == their_pointers[at]
                        for start, move, size in moves), f"{name}+{at:#x} points elsewhere")


def check_program(source, options, folder, target="gfx1100"):
    """Compiles a source to a binary and to text, makes all three checks, and returns the binary."""
    binary, assembly = Path(folder) / "checked.hsaco", Path(folder) / "checked.s"
    command = [CRULLER, "--target", target, *options, source]
    execute([*command, "-o", binary], cwd=folder)
    execute([*command, "-S", "-o", assembly], cwd=folder)
    check_encodings(binary, target)
    check_metadata(binary)
    check_assembly(binary, assembly, target)
    return binary
