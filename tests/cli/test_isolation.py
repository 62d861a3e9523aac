"""Whatever a binary asks for, a simulator answers with a fault, and its host comes to no harm."""

import re
import struct

from assembly_kernel import AssemblyTest
from harness import CRULLER, FAMILIES, CliTest, execute
from zebin_kernel import INFO, ZebinTest, zebin

# The first is where cruller's own ELF header lies, as it is not position independent.
ADDRESSES = [0x400000, 0, 2**32 - 4, 2**47 - 4, 2**63, 2**64 - 4]
OFFSETS = [2**16, 2**24, 2**31 - 4, 2**31, 2**32 - 4]
PREFIX = "kernel void k(global int *p, ulong n) {"


class Compiled(CliTest):
    def check(self, body, values):
        source = self.write("k.cl", f"{PREFIX} {body} }}")
        for way in [*(f"--target={target}" for target in FAMILIES), "--interpret"]:
            for value in values:
                with self.subTest(body, way=way, value=hex(value)):
                    result = self.cruller("run", source, way, "--global=2", "--arg=p=zeros:2",
                                          f"--arg=n={value}", status=1)
                    self.assertRegex(result.stderr, "out-of-bounds|out of bounds")

    def test_global_addresses(self):
        self.check("*p = *(global int *)n;", ADDRESSES)
        self.check("*(global int4 *)(n & ~15ul) = get_global_id(0);", ADDRESSES)

    def test_local_and_private_offsets(self):
        for space in ("local", "private"):
            self.check(f"volatile {space} int a[4]; *({space} int *)(({space} char *)a + n) = 1;"
                       "*p = a[*p];", [2**17, 2**24])

    def test_launch_sizes(self):
        source = self.write("k.cl", f"{PREFIX} p[n] = 1; }}")
        for size, status, message in (("4294967295,1", 1, "out-of-bounds"),
                                      ("65536,65536", 2, "at most 4294967295 work-groups"),
                                      ("4294967296,1", 2, "from 1 to 4294967295")):
            with self.subTest(size):
                self.assertIn(message, self.cruller(
                    "run", source, "--global", size, "--local=1,1", "--arg=p=0", "--arg=n=9",
                    status=status).stderr)

    def test_private_memory_of_the_interpreter(self):
        source = self.write("k.cl", f"{PREFIX} volatile char a[1 << 30]; a[n] = 1; *p = a[*p]; }}")
        self.assertIn("the limit is 4 MiB", self.cruller(
            "run", source, "--interpret", "--global=1", "--arg=p=0", "--arg=n=9", status=1).stderr)


def in_s8(address):
    return f"s_mov_b32 s8, {address & 0xffffffff}; s_mov_b32 s9, {address >> 32};"


class Rdna(AssemblyTest):
    lds = ["ds_store_b32 v3, v0", "ds_load_b128 v[4:7], v3 offset:65520", "ds_add_u32 v3, v0"]
    scratch = ["scratch_store_b32 v3, v0, off", "scratch_load_b32 v4, off, s8"]
    flat = ["flat_load_b32 v2, v[4:5]", "s_load_b512 s[16:31], s[8:9], 0"]
    relative = ["s_movreld_b32 s8, 1", "s_movrels_b32 s8, s8; v_mul_lo_u32 v2, s8, v0",
                "v_movreld_b32 v2, v0", "v_movrels_b32 v3, v0; v_mul_lo_u32 v2, v3, v0"]

    def check_each(self, bodies, cause):
        for body in bodies:
            with self.subTest(body):
                self.assertRegex(self.fault(body), cause)

    def test_addresses(self):
        self.check_each((f"{in_s8(address)} v_mov_b32 v4, s8; v_mov_b32 v5, s9; {access}"
                         for address in ADDRESSES[::5] for access in self.flat),
                        "out-of-bounds|descriptor is not that of scratch")

    def test_local_and_scratch_offsets(self):
        self.check_each((f"{in_s8(offset)} v_mov_b32 v3, s8; {access}"
                         for offset in OFFSETS[::2] for access in self.lds + self.scratch),
                        "out-of-bounds")

    def test_register_indices(self):
        self.check_each((f"s_mov_b32 s8, 0; s_mov_b32 m0, {index}; s_nop 3; {access}"
                         for index in (255, 2**32 - 1) for access in self.relative),
                        "M0 selects a register beyond|is poison")

    def test_jumps(self):
        self.check_each([*(f"{in_s8(address)} s_setpc_b64 s[8:9]" for address in ADDRESSES[::2]),
                         "s_branch 32767", "s_branch -32768"], "no code")

    def test_descriptor(self):
        """Each word of it in turn becomes all ones, and then the largest positive number."""
        binary = self.build(f"v_mov_b32 v3, v1; {self.lds[0]}; v_mov_b32 v2, v0")
        original = binary.read_bytes()
        start = original.index(struct.pack("<III", 256, 16, 16))
        for at in range(start, start + 64, 4):
            for word in (b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"):
                binary.write_bytes(original[:at] + word + original[at + 4:])
                result = self.launch(binary, status=None)
                self.assertIn((result.returncode, result.stderr[:6]), [(0, ""), (1, "error:")])
                self.assertNotRegex(result.stderr, "internal error|out of memory")

    def test_segments_larger_than_the_file(self):
        binary = self.build("v_mov_b32 v2, v0")
        data = bytearray(binary.read_bytes())
        header = data.index(struct.pack("<II", 1, 5), 64)  # loaded, readable and executable
        for size, cause in ((2**24, "more code than the file has"), (2**29, "limit of 256 MiB")):
            struct.pack_into("<Q", data, header + 40, size)
            binary.write_bytes(data)
            self.assertIn(cause, self.launch(binary, status=1).stderr)


class Gcn(Rdna):
    target = "gfx900"
    lds = ["ds_write_b32 v3, v0", "ds_read_b128 v[4:7], v3 offset:65520"]
    scratch = ["s_add_u32 s0, s0, s11; s_addc_u32 s1, s1, 0; s_nop 4;"
               "buffer_store_dword v0, v3, s[0:3], 0 offen"]
    flat = ["flat_load_dword v2, v[4:5]", "s_load_dwordx16 s[16:31], s[8:9], 0",
            "s_mov_b32 s10, -1; s_mov_b32 s11, 0x27000; buffer_store_dword v0, off, s[8:11], 0"]
    relative = [*Rdna.relative[:2], "s_set_gpr_idx_on m0, gpr_idx(DST); v_mov_b32 v2, v0"]


class Intel(ZebinTest):
    def check_each(self, bodies, cause):
        for body in bodies:
            with self.subTest(body):
                self.assertRegex(self.fault(body), cause)

    def test_surface_and_local_offsets(self):
        self.check_each((f"mov (8) r31:ud {offset}:ud | "
                         f"send.dc1 (8) r20 r31 null 0x0 0x02106E{surface} {{@1,$1}}"
                         for offset in OFFSETS for surface in ("00", "FE", "FF")), "out-of-bounds")

    def test_scratch_offset(self):
        self.check_each(["(W) send.dc0 (8) null r0 r10 0x40 0x020F0FFF {$1}"], "out-of-bounds")

    def test_register_indices(self):
        self.check_each((f"(W) mov (1) a0.0:uw {address}:uw | {access} {{@1}}"
                         for address in (4092, 4096, 65532)
                         for access in ("mov (8) r20:ud r[a0.0]<8;8,1>:ud",
                                        "mov (8) r[a0.0]<1>:ud r10<8;8,1>:ud")), "register")

    def test_message_past_the_last_register(self):
        self.check_each((f"(W) mov (1) a0.0:ud {descriptor}:ud | "
                         "send.dc1 (8) r127 r127 null 0x0 a0.0 {@1,$1}"
                         for descriptor in (0x02406000, 0x1FF06E00)), "register|length|r127")

    def test_jumps(self):
        self.check_each((f"(W) mov (1) r30.0:ud {offset}:ud | (W) jmpi r30.0<0;1,0>:d {{@1}}"
                         for offset in (2**20, 2**31, 2**32 - 4096)), "no instruction starts")

    def test_metadata(self):
        code = self.assemble("nop")
        for number in re.finditer(r"(size|count|offset|value|index): (\d+)", INFO):
            with self.subTest(number[0]):
                info = INFO[:number.start(2)] + "2147483644" + INFO[number.end(2):]
                result = self.launch(self.write("k.zebin", zebin(code, info)), status=1)
                self.assertNotRegex(result.stderr, "internal error|out of memory")


class Driver(CliTest):
    def test_it_cannot_end_its_host(self):
        """libyaml and msgpack-c bring assertions, on how they are called."""
        ours = [CRULLER.parent / f"libcruller_{name}.a" for name in ("core", "compiler", "tools")]
        ours += (CRULLER.parent / "CMakeFiles" / "cruller-opencl.dir").rglob("*.o")
        imports = set(execute(["llvm-nm-22", "-u", "-j", *ours]).stdout.split())
        self.assertIn("pthread_detach", imports)
        self.assertFalse(imports & {"abort", "exit", "_exit", "_Exit", "quick_exit", "raise",
                                    "__assert_fail"})
