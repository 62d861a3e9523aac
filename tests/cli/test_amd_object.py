"""The code object and its assembly text, held against LLVM's tools and clang's own output."""

import re
import unittest

import amd_checks
from amd_checks import Elf
from harness import CliTest, execute

ARGUMENTS = """
typedef struct { int count; double scale; } Settings;

__attribute__((reqd_work_group_size(8, 4, 2))) __attribute__((work_group_size_hint(1, 2, 3)))
__attribute__((vec_type_hint(float4)))
kernel void every_kind(global const float4 *restrict in, constant int *y, local volatile short *n,
                       char small, Settings settings, float3 vector, global int *out)
{
    local int shared[10];
    shared[small] = *y;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1)] = in->x + *n + settings.count + vector.z + shared[*y];
}

kernel void no_hidden(global int *out, short last) { *out = last; }
"""

DATA = """
constant int unused[4096] = {1};
constant int table[4] = {1, 2, 3, 4};
constant char odd[3] = {5, 6, 7};
constant int *constant pointers[2] = {table + 1, table + 4};

kernel void v0(global int *out) { *out = pointers[out[1]][out[2]] + odd[out[3]]; }
kernel void a$b(global int *out) { *out = table[*out]; }
kernel void empty(void) {}
"""

# The format is recorded even where the optimiser removes the call.
PRINTF = r"""
kernel void report(char c, float3 v, long l)
{
    for (int i = 0; i < REPEATS; i++)
        printf("a:%d \"%s\" ; \\ %v3hlf %v2hhd %ld\n", c, "hello", v, (char2)c, l);
}
"""

# More than a short branch can cross, in a loop.
FAR = """
#define A(i) x = (x ^ 0x9e3779b9u + (i)) * (x | 0x85ebca6bu) + (x >> 7);
#define B(i) A(i) A(i + 1) A(i + 2) A(i + 3) A(i + 4) A(i + 5) A(i + 6) A(i + 7)
#define C(i) B(i) B(i + 8) B(i + 16) B(i + 24) B(i + 32) B(i + 40) B(i + 48) B(i + 56)
#define D(i) C(i) C(i + 64) C(i + 128) C(i + 192) C(i + 256) C(i + 320) C(i + 384) C(i + 448)
kernel void far(global uint *out, int rounds)
{
    uint x = out[get_global_id(0)];
    for (int i = 0; i < rounds; i++) {
        D(0) D(512) D(1024) D(1536) D(2048) D(2560) D(3072) D(3584) D(4096) D(4608)
    }
    out[get_global_id(0)] = x;
}
"""

# Clang infers the first, and the others depend on the code.
OWN_KEYS = r"\.(actual_access|[sv]gpr_count|private_segment_fixed_size):"
# What only a device-side runtime uses.
UNUSED_HIDDEN = r"hostcall|multigrid|heap|queue|completion|dynamic_lds"


def metadata_of(binary):
    """Lines of the note, without what may rightly differ between compilers."""
    text = execute(["llvm-readelf-22", "--notes", binary]).stdout.partition("---")[2]
    text = re.sub(rf" +- \.offset:.*\n.*\n.*hidden_\w*({UNUSED_HIDDEN}).*\n", "", text)
    lines = [line.strip(" -") for line in text.splitlines()]
    return [line for line in lines if not re.match(OWN_KEYS, line)]


class ObjectTest(CliTest):
    def checked(self, text, *options):
        return amd_checks.check_program(self.write("k.cl", text), options, self.folder)

    def descriptor(self, binary, kernel):
        return amd_checks.without_addresses(Elf(binary), f"{kernel}.kd")[0]

    def test_metadata_is_as_complete_as_clangs(self):
        ours = self.checked(ARGUMENTS)
        self.assertEqual(metadata_of(ours), metadata_of(self.clang("k.cl", "-cl-kernel-arg-info")))

    def test_descriptor_is_clangs(self):
        for options in [], ["-cl-denorms-are-zero"]:
            ours = self.checked(ARGUMENTS, *options)
            self.assertEqual(self.descriptor(ours, "no_hidden"),
                             self.descriptor(self.clang("k.cl", *options), "no_hidden"))

    def test_data_and_awkward_names(self):
        elf = Elf(self.checked(DATA))
        self.assertEqual(len(list(elf.entries(".rela.dyn", "<QQq"))), 2)
        self.assertFalse([name for name in elf.symbols if "unused" in name])

    def test_program_without_kernels(self):
        self.checked("int helper(void) { return 1; }")

    def test_printf_formats_are_clangs(self):
        ours = metadata_of(self.checked(PRINTF, "-DREPEATS=0"))
        theirs = self.clang("k.cl", "-DREPEATS=1", "-S", output="clang.s").read_text()
        self.assertIn(ours[ours.index("amdhsa.printf:") + 1], theirs)

    def test_far_branches(self):
        binary = self.checked(FAR)
        self.assertIn("s_setpc_b64", (self.folder / "checked.s").read_text())
        run = ["--global", "2", "--arg", "0=1,2", "--arg", "1=2", "--print", "0"]
        expected = [1, 2]
        for i in [*range(5120)] * 2:
            expected = [((x ^ 0x9e3779b9 + i) * (x | 0x85ebca6b) + (x >> 7)) % 2**32
                        for x in expected]
        self.assertEqual(self.cruller("run", binary, *run).stdout.split(), [*map(str, expected)])

    def test_checks_notice_damage(self):
        binary = self.checked(DATA)
        elf, intact = Elf(binary), binary.read_bytes()
        code = elf.contents(elf.symbols["a$b"])
        fixup = min(amd_checks.without_addresses(elf, "a$b")[1])
        assembly = self.folder / "checked.s"
        damages = {
            "descriptor": (elf.contents(elf.symbols["v0.kd"]), 48, b"\x07",
                           lambda: amd_checks.check_assembly(binary, assembly)),
            "address": (code, fixup + 9, b"\x55",
                        lambda: amd_checks.check_assembly(binary, assembly)),
            "code": (code, 0, b"\xff" * 4, lambda: amd_checks.check_encodings(binary)),
            "metadata": (b".wavefront_size", 1, b"x", lambda: amd_checks.check_metadata(binary)),
        }
        for name, (place, offset, patch, check) in damages.items():
            at = intact.index(place) + offset
            binary.write_bytes(intact[:at] + patch + intact[at + len(patch):])
            with self.subTest(name), self.assertRaises(AssertionError):
                check()


if __name__ == "__main__":
    unittest.main()
