"""Our zebins, before Intel's assembler, validator and runtime."""

import re
import struct

from harness import CORPUS, CliTest, execute
from intel_checks import argument_info, check_program, enqueue

import corpus
from reference import INTEL_TARGETS, ocloc, zebin_code, zebin_sections

ARGUMENTS = """
typedef struct { int a; char b; long c; } Record;

kernel __attribute__((reqd_work_group_size(16, 2, 1))) __attribute__((vec_type_hint(float4)))
void mixed(char small, global const int *restrict in, local float4 *shared, Record record,
           constant float *table, uchar3 three, volatile global long *out, long wide)
{
    local int own[100];
    int spare[200], i = get_local_id(0);
    for (int k = 0; k < in[0]; k++)
        spare[k] = in[k + i];
    own[i] = spare[in[1]];
    shared[i] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1)] = own[i ^ 1] + shared[i ^ 2].y + small + record.c + three.z + wide +
                            get_work_dim() + get_num_groups(2);
}

kernel void bare(void) {}
"""

LOCALS = """
kernel void k(local int *one, local int4 *other, global int *out)
{
    local int own[5];
    int i = get_local_id(0);
    own[i] = 100 + i;
    one[i] = 200 + i;
    other[i] = 300 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3((int3)(own[4 - i], one[4 - i], other[4 - i].w), i, out);
}
"""

PRINTF = r"""
kernel void k(global int *out)
{
    int i = get_global_id(0);
    out[i] = printf("100%% %d %s %.2f %v3hd %v2hhx %ld %c\n", i, "word", i + 1.5f,
                    (short3)(-2, i, 3), (uchar2)(i, 255), -5000000000l, 'A' + i);
    if (i)
        printf("%v2hlg\n", (float2)(0.5f, i));
}
"""

DATA = """
constant int first[4] = {0x11223344, 0x55667788, 0x0badcafe, 0x600df00d};
constant int *constant pointers[2] = {first, first + 3};

kernel void k(global int *out)
{
    out[0] = *pointers[out[1]];
    printf("%d %s %v2hhd\\n", out[2], "word", (char2)(out[3]));
}
"""


class Binaries(CliTest):
    def check(self, target, name, source, *options):
        return check_program(target, source, options, self.folder / f"{name}.{target}.zebin")

    def test_benchmark_set(self):
        for target in INTEL_TARGETS:
            for program in corpus.benchmark(CORPUS):
                with self.subTest(target=target, program=program.name):
                    self.check(target, program.name, program.source, *program.options)

    def test_the_runtime_knows_the_arguments(self):
        source = self.write("k.cl", ARGUMENTS)
        for target in INTEL_TARGETS:
            report, commands = self.check(target, "k", source)
            mixed = report["mixed"]
            self.assertEqual(mixed["required_size"], [16, 2, 1])
            self.assertEqual(mixed["local_bytes"], 400)
            self.assertIn("vec_type_hint(float4)", mixed["attributes"])
            # The values lie in order, and the local pointer is 0 despite the kernel's own array.
            payload = rb"(?s)\xa0.{15}\0{8}\xa3{16}.{8}\xa5{4}.{12}\xa7{8}"
            self.assertTrue(re.search(payload, commands))

    def test_argument_names_and_types_are_as_igc_writes_them(self):
        source, theirs = self.write("k.cl", ARGUMENTS), self.folder / "igc"
        execute(ocloc("xe-lp", source, ["-cl-kernel-arg-info"], theirs))
        ours = argument_info(self.compile(source, "--target=xe-lp", output="k.zebin"))
        self.assertEqual(len(ours["mixed"]), 8)
        self.assertEqual(ours, argument_info(theirs))

    def test_local_arguments_lie_past_the_kernels_own_variables(self):
        source, theirs = self.write("k.cl", LOCALS), self.folder / "igc"
        wanted = [str(base + 4 - i) for i in range(5) for base in (100, 200, 300)]
        for target in INTEL_TARGETS:
            execute(ocloc(target, source, ["-cl-kernel-arg-info"], theirs))
            for binary in (theirs, self.compile(source, f"--target={target}", output="k.zebin")):
                said = self.cruller("run", binary, "--global=5", "--local=5", "--arg=0=local:20",
                                    "--arg=1=local:80", "--arg=2=zeros:15", "--print=2").stdout
                self.assertEqual(said.split(), wanted)

    def test_printf(self):
        source = self.write("k.cl", PRINTF)
        for target in INTEL_TARGETS:
            said = self.cruller("run", source, f"--target={target}", "--verify", "--global=2",
                                "--arg=out=5,5", "--print=out").stdout
            self.assertEqual(said.splitlines(), [
                "100% 0 word 1.50 -2,0,3 0,ff -5000000000 A",
                "100% 1 word 2.50 -2,1,3 1,ff -5000000000 B", "0.5,1", "0 0"])

    def test_the_runtime_relocates_code_and_data(self):
        source = self.write("k.cl", DATA)
        for target in INTEL_TARGETS:
            commands = self.check(target, "k", source)[1]
            binary = self.folder / f"k.{target}.zebin"
            sections, code = zebin_sections(binary), zebin_code(binary)["k"]
            self.assertEqual(sections[".data.const.string"], b"%d %s %v2hhd\n\0word\0")
            data = commands.rindex(sections[".data.const"][16:])
            first, last = struct.unpack_from("<QQ", commands, data - 16)
            self.assertEqual(last - first, 12)

            relocations = list(struct.iter_unpack("<QII", sections[".rel.text.k"]))
            unchanged = max(relocations)[0] + 4
            loaded = commands[commands.rindex(code[unchanged:unchanged + 64]) - unchanged:]
            halves = {}
            for offset, kind, symbol in relocations:
                halves.setdefault(symbol, {})[kind] = loaded[offset:offset + 4]
            pointers, strings = (int.from_bytes(each[2] + each[3], "little")
                                 for _, each in sorted(halves.items()))
            self.assertEqual(pointers, first - 16)
            self.assertNotEqual(strings, 0)

    def test_the_runtime_refuses_a_damaged_binary(self):
        binary = self.compile(self.write("k.cl", DATA), "--target=xe-lp", output="k.zebin")
        binary.write_bytes(binary.read_bytes().replace(b"simd_size", b"simd_sise"))
        with self.assertRaisesRegex(AssertionError, "failed with"):
            enqueue("xe-lp", binary)
