"""Wraps a few lines of iga64's assembly in a zebin, and runs it.

The kernel is SIMD8, with one buffer of a word for each work-item. The body finds the local id in
r10, four times that in r11 and the word's address in r12 and r13. What it leaves in r20 is stored.
"""

import struct

from harness import CliTest, execute

ITEMS = 16
PLATFORMS = {"xe-lp": ("12p1", 29), "gen9": ("9", 18)}

INFO = """version: '1.20'
kernels:
  - name: k
    execution_env: {simd_size: 8, grf_count: 128, slm_size: 64, barrier_count: 1}
    payload_arguments:
      - {arg_type: arg_bypointer, offset: 0, size: 8, arg_index: 0, addrmode: stateless,
         addrspace: global}
    per_thread_payload_arguments: [{arg_type: local_id, offset: 0, size: 32}]
    binding_table_indices: [{bti_value: 0, arg_index: 0}]
    per_thread_memory_buffers: [{type: scratch, usage: single_space, size: 1024}]
"""

PROLOGUE = """
mov (8) r10:ud r1<8;8,1>:uw
shl (8) r11:ud r1<8;8,1>:uw 2:w
(W) mov (8) r127:ud r0<8;8,1>:ud
mov (8) r12.1<2>:ud r2.1<0;1,0>:ud
add (8) r12.0<2>:ud r11<8;8,1>:ud r2.0<0;1,0>:ud {@3}
(W) sync.nop null {@1}
"""
STORE = """
(W) sync.allwr null
send.dc1 (8) null r11 r20 0x40 0x02026E00 {@1,$15}
"""
END = "(W) send.ts (8) null r127 null 0x0 0x02000010 {EOT,@1}"


def zebin(code, info=INFO, product=29):
    note = struct.pack("<III8sI", 8, 4, 1, b"IntelGT", product)
    sections = [(".text.k", 1, code), (".ze_info", 0xff000011, info.encode()),
                (".note.intelgt.compat", 7, note)]
    names = "".join(f"\0{name}" for name, _, _ in sections).encode() + b"\0.strtab\0"
    sections.append((".strtab", 3, names))
    contents, table = b"", bytes(64)
    for name, kind, data in sections:
        table += struct.pack("<IIQQQQ24x", names.index(name.encode()), kind, 0, 0,
                             64 + len(contents), len(data))
        contents += data
    header = struct.pack("<16sHHI16xQ4xH4xHHH", b"\x7fELF\2\1\1", 1, 205, 1, 64 + len(contents),
                         64, 64, len(sections) + 1, len(sections))
    return header + contents + table


def for_gen9(text):
    """Drops the software scoreboard, and respells the two sends of STORE and END."""
    text = text.replace("send.dc1 (8) null r11 r20 0x40", "sends (8) null r11 r20 0x4C")
    text = text.replace("send.ts (8) null r127 null 0x0", "send (8) null r127 0x27")
    for wait in (" {@3}", " {@1,$15}", ",@1", "(W) sync.nop null {@1}", "(W) sync.allwr null"):
        text = text.replace(wait, "")
    return text


class ZebinTest(CliTest):
    target = "xe-lp"

    def assemble(self, text):
        self.write("k.asm", text + "\n")
        execute(["iga64", "-a", f"-p={PLATFORMS[self.target][0]}", "k.asm", "-o", "k.krn"],
                cwd=self.folder)
        return (self.folder / "k.krn").read_bytes()

    def build(self, body, end=END):
        """Instructions end at a line's end or at ' | '."""
        text = PROLOGUE + body.replace(" | ", "\n") + STORE + end.replace(" | ", "\n")
        code = self.assemble(for_gen9(text) if self.target == "gen9" else text)
        return self.write("k.zebin", zebin(code, product=PLATFORMS[self.target][1]))

    def launch(self, binary, status=0):
        return self.cruller("run", binary, f"--global={ITEMS}", f"--arg=0=range:{ITEMS}",
                            "--type=0=uint", "--print=0", "--max-instructions=1000", status=status)

    def results(self, body, end=END):
        return [int(word) for word in self.launch(self.build(body, end)).stdout.split()]

    def fault(self, body, end=END):
        return self.launch(self.build(body, end), status=1).stderr
