"""Small kernels in assembly, built by LLVM, for testing the simulator on its own.

A kernel takes `uint *out, const uint *in`. Its body starts with `out` in s[4:5], `in` in s[6:7],
the local id in v0 and four times that in v1. Afterwards v2 goes to out[id]. On gfx11 the group id
is in s15. On GCN the scratch descriptor is in s[0:3], flat scratch's initial value in s[8:9] and
the wave's scratch offset in s11, all as the launch left them.
"""

import re
import struct
from typing import NamedTuple

from harness import CliTest, execute

DESCRIPTOR = {
    "next_free_vgpr": 16, "next_free_sgpr": 32, "user_sgpr_kernarg_segment_ptr": 1,
    "kernarg_size": 16, "group_segment_fixed_size": 256, "private_segment_fixed_size": 16,
    "float_denorm_mode_32": 3,
}


class Generation(NamedTuple):
    descriptor: dict
    wave_size: int
    load_arguments: str
    store: str


GFX11 = Generation({"user_sgpr_count": 15, "wavefront_size32": 1, "enable_private_segment": 1},
                   32, "s_load_b128 s[4:7], s[0:1], 0", "global_store_b32")
GCN = Generation({"user_sgpr_private_segment_buffer": 1, "user_sgpr_dispatch_ptr": 1,
                  "user_sgpr_flat_scratch_init": 1,
                  "system_sgpr_private_segment_wavefront_offset": 1},
                 64, "s_load_dwordx4 s[4:7], s[6:7], 0", "global_store_dword")

TEMPLATE = """
.text
.globl k
.p2align 8
.type k,@function
k:
    {generation.load_arguments}
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    {body}
    {generation.store} v1, v2, s[4:5]
    s_endpgm
.size k, .-k
.fill 96, 4, 0xbf9f0000
.rodata
.p2align 6
.amdhsa_kernel k
{descriptor}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 16
    .max_flat_workgroup_size: {items}
    .wavefront_size: {generation.wave_size}
    .sgpr_count: 32
    .vgpr_count: 16
    .args:
      - {{.name: out, .type_name: 'uint*', .offset: 0, .size: 8, .value_kind: global_buffer,
         .address_space: global}}
      - {{.name: in, .type_name: 'uint*', .offset: 8, .size: 8, .value_kind: global_buffer,
         .address_space: constant}}
.end_amdgpu_metadata
"""

ITEMS = 64


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def halves(low, high):
    return struct.unpack("<I", struct.pack("<ee", low, high))[0]


def is_gcn(target):
    return target.startswith("gfx9")


def assemble(source, output, target="gfx1100", features=""):
    """Makes a code object from a file of assembly."""
    relocatable = output.with_suffix(".o")
    features = features if is_gcn(target) else "+real-true16"
    execute(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", f"-mattr={features}",
             "--amdhsa-code-object-version=5", "-filetype=obj", source, "-o", relocatable])
    execute(["ld.lld-22", "-shared", relocatable, "-o", output])
    return output


class AssemblyTest(CliTest):
    target, features, items = "gfx1100", "", ITEMS

    def build(self, body, **descriptor):
        """`body` has an instruction on each line, or several with `;` between."""
        generation = GCN if is_gcn(self.target) else GFX11
        fields = {**DESCRIPTOR, **generation.descriptor, **descriptor}
        text = TEMPLATE.format(
            generation=generation, items=self.items, body=body.replace(";", "\n"),
            descriptor="\n".join(f".amdhsa_{name} {value}" for name, value in fields.items()))
        return assemble(self.write("k.s", text), self.folder / "k.hsaco", self.target,
                        self.features)

    def launch(self, binary, *options, status=0, items=None, values=None):
        return self.cruller("run", binary, "--global", items or self.items,
                            "--arg", f"out=zeros:{self.items}",
                            "--arg", f"in={values or f'range:{self.items}'}", "--print", "out",
                            *options, status=status)

    def results(self, body, *options, values=None, **descriptor):
        result = self.launch(self.build(body, **descriptor), *options, values=values)
        self.assertEqual(result.stderr, "")
        return [int(word) for word in result.stdout.split()]

    def fault(self, body, *options, **descriptor):
        result = self.launch(self.build(body, **descriptor), *options, status=1)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def check(self, body, cause, expected, **descriptor):
        """In `body`, <BROKEN|MENDED> is where a kernel that faults differs from a right one."""
        choice = re.compile(r"<([^<>|]*)\|([^<>]*)>")
        self.assertRegex(self.fault(choice.sub(r"\1", body), **descriptor), cause)
        if not isinstance(expected, list):
            expected = [expected] * self.items
        self.assertEqual(self.results(choice.sub(r"\2", body), **descriptor), expected)

    def check_cases(self, cases, settle):
        """A case has inputs for v3 onwards, code that leaves its answer in v2, and the answer.

        One kernel runs them all, each followed by `settle`, and lane n keeps the answer of case n.
        """
        vcc = "vcc" if is_gcn(self.target) else "vcc_lo"
        body = "v_mov_b32 v6, 0\n"
        for index, (inputs, code, _) in enumerate(cases):
            body += "".join(f"v_mov_b32 v{3 + i}, {value}\n" for i, value in enumerate(inputs))
            body += (f"{code}; {settle}; v_cmp_eq_u32 {vcc}, {index}, v0;"
                     f"v_cndmask_b32 v6, v6, v2, {vcc}\n")
        answers = self.results(body + "v_mov_b32 v2, v6")
        for index, (_, code, expected) in enumerate(cases):
            with self.subTest(code):
                self.assertEqual(hex(answers[index]), hex(expected))

    def check_moves(self, moves):
        """A move has code that sets v2, which held 99, and what each lane then has."""
        for code, expected in moves:
            with self.subTest(code):
                body = f"v_mov_b32 v2, 99; s_nop 1; {code}; s_waitcnt lgkmcnt(0)"
                self.assertEqual(self.results(body), list(map(expected, range(self.items))))
