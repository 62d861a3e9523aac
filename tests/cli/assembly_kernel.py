"""Small gfx1100 kernels in assembly, built by LLVM, for testing the simulator on its own.

A kernel takes `uint *out, const uint *in`. Its body starts with `out` in s[4:5], `in` in s[6:7],
the group id in s15, the local id in v0 and four times that in v1. Afterwards v2 goes to out[id].
"""

from harness import CliTest, execute

DESCRIPTOR = {
    "next_free_vgpr": 16, "next_free_sgpr": 32, "user_sgpr_count": 15, "wavefront_size32": 1,
    "user_sgpr_kernarg_segment_ptr": 1, "kernarg_size": 16, "group_segment_fixed_size": 256,
    "private_segment_fixed_size": 16, "enable_private_segment": 1, "float_denorm_mode_32": 3,
}

TEMPLATE = """
.text
.globl k
.p2align 8
.type k,@function
k:
    s_load_b128 s[4:7], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    {body}
    global_store_b32 v1, v2, s[4:5]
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
    .max_flat_workgroup_size: 64
    .wavefront_size: 32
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


def assemble(source, output):
    """Makes a code object from a file of assembly."""
    relocatable = output.with_suffix(".o")
    execute(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-mattr=+real-true16",
             "--amdhsa-code-object-version=5", "-filetype=obj", source, "-o", relocatable])
    execute(["ld.lld-22", "-shared", relocatable, "-o", output])
    return output


class AssemblyTest(CliTest):
    def build(self, body, **descriptor):
        """`body` has an instruction on each line, or several with `;` between."""
        fields = {**DESCRIPTOR, **descriptor}
        text = TEMPLATE.format(
            body=body.replace(";", "\n"),
            descriptor="\n".join(f".amdhsa_{name} {value}" for name, value in fields.items()))
        return assemble(self.write("k.s", text), self.folder / "k.hsaco")

    def launch(self, binary, *options, status=0, items=ITEMS, values=f"range:{ITEMS}"):
        return self.cruller("run", binary, "--global", items, "--arg", f"out=zeros:{ITEMS}",
                            "--arg", f"in={values}", "--print", "out", *options, status=status)

    def results(self, body, *options, values=f"range:{ITEMS}", **descriptor):
        result = self.launch(self.build(body, **descriptor), *options, values=values)
        self.assertEqual(result.stderr, "")
        return [int(word) for word in result.stdout.split()]

    def fault(self, body, *options, **descriptor):
        result = self.launch(self.build(body, **descriptor), *options, status=1)
        self.assertEqual(result.stdout, "")
        return result.stderr
