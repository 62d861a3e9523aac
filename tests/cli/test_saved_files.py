"""Text files as people save them, and files that earlier releases saved.

The files in stored/ are never changed or removed: a new version of a format adds one.
"""

import json
import shutil
from pathlib import Path

from harness import CliTest, execute, llvm_ir_command

STORED = Path(__file__).resolve().parent / "stored"
HEADER = "/* Größe */\n#define SCALE(x) \\\n    ((x) * 3)\n"
SOURCE = """// Größe
#include "größe 1.h"
kernel void k(global int *p)
{
    p[get_global_id(0)] = SCALE(p[0]) + __LINE__;
}
"""

WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r", 1).replace("\n", "\r\n", 1).encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "tabs and form feeds": lambda text: ("\f" + text.replace("\n  ", "\n\f\t")).encode(),
    "trailing NUL": lambda text: text.encode() + b"\0",
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text + "\0").encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "Latin-1": lambda text: text.replace("Größe", "\0").encode().replace(b"\0", b"Gr\xf6\xdfe"),
}


class AsPeopleSaveThem(CliTest):
    def setUp(self):
        super().setUp()
        self.write("größe 1.h", HEADER)
        self.write("k.cl", SOURCE)

    def check_each_way(self, name, text, command, but=()):
        self.write(name, text)
        expected = self.cruller(*command, text=False).stdout
        self.assertTrue(expected)
        for way, encode in WAYS.items():
            if way not in but:
                with self.subTest(way):
                    self.write(name, encode(text))
                    self.assertEqual(self.cruller(*command, text=False).stdout, expected)
        self.write(name, text.encode("utf-16") + b"\0\xd8")
        self.assertRegex(self.cruller(*command, status=1).stderr, f"{name} starts as UTF-16")

    def test_source(self):
        self.check_each_way("é k.cl", SOURCE, ["é k.cl", "-g", "-o", "-"])

    def test_every_character_of_utf16_is_read(self):
        codes = [*range(0x5d, 0xd800), *range(0xe000, 0x110000)]
        text = "".join(f'"{"".join(map(chr, codes[at:at + 999]))}"\n'
                       for at in range(0, len(codes), 999))
        expected = self.cruller("-E", "-", stdin=text.encode(), text=False).stdout
        self.assertIn("\U0010ffff".encode(), expected)
        for form in ("utf-16-le", "utf-16-be"):
            saved = ("\ufeff" + text).encode(form)
            self.assertTrue(self.cruller("-E", "-", stdin=saved, text=False).stdout == expected)

    def test_malformed_utf16_is_located(self):
        for rest in (b"\0\xd8", b"\0\xdc\0\xdc", b"\0\xd8a\0", b"\0\xd8\0\xd8", b"\0\xd8\0\xe0",
                     b"b"):
            self.write("k.cl", "a".encode("utf-16") + rest)
            self.assertIn("is not that from byte 4 on", self.cruller("k.cl", status=1).stderr)

    def test_include(self):
        self.check_each_way("größe 1.h", HEADER, ["k.cl", "-o", "-"])

    def test_llvm_ir(self):
        text = execute([*llvm_ir_command("clang-22", "amdgcn"), "k.cl", "-o", "-"],
                       cwd=self.folder).stdout
        self.check_each_way("é k.ll", "; Größe\n\n" + text, ["é k.ll", "-o", "-"])

    def test_ir_text(self):
        text = self.cruller("k.cl", "--emit=ir").stdout
        self.check_each_way("é k.ir", "; Größe\n\n" + text, ["é k.ir", "-o", "-"])

    def test_data(self):
        for name, text in (("é x.txt", "# Größe\n1 2\n  3 4\n"), ("é x.tsv", "1\t2\n3\t4\n"),
                           ("é x.csv", "Größe;b\n1;2\n\n3;4\n")):
            command = ["run", "k.cl", "--global=1", f"--arg=p=@{name}", "--print=p"]
            self.write(name, text)
            self.assertEqual(self.cruller(*command).stdout, "8 2 3 4\n")
            self.check_each_way(name, text, command)

    def test_statistics(self):
        text = self.cruller("stats", "--json", self.write("Größe.cl", SOURCE).name).stdout
        self.write("before.json", text)
        self.check_each_way("é s.json", text, ["diff", "before.json", "é s.json"],
                            but=["tabs and form feeds"])  # JSON has no form feeds

    def test_manifest(self):
        self.check_each_way("k.program", "cruller-program 1\nsource k.cl\noption -O0\n",
                            ["stats", "k.program"], but=["tabs and form feeds"])


class FromEarlierReleases(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(STORED, self.folder, dirs_exist_ok=True)

    def make_later(self, name, version):
        text = (STORED / name).read_text()
        self.write(name, text.replace(f"{version} 1", f"{version} 99", 1))

    def scale(self, program, *options):
        return self.cruller("run", program, "--global=4", "--arg=0=1,2,3,4", "--arg=1=0.5",
                            "--print=0", *options).stdout

    def test_statistics(self):
        text = self.cruller("diff", "stats-1.json", "stats-1.json").stdout
        kernels = json.loads((STORED / "stats-1.json").read_text())["kernels"]
        total = sum(kernel["code_bytes"] for kernel in kernels)
        self.assertRegex(text, f"Code size: +{total} -> {total}")
        self.make_later("stats-1.json", '"version":')
        self.assertIn("has version 99",
                      self.cruller("diff", "stats-1.json", "stats-1.json", status=1).stderr)

    def test_ir_text(self):
        self.assertEqual(self.scale("scale-1.ir"), "by 0.5\n0.5 2 4.5 8\n")
        self.make_later("scale-1.ir", "cruller-ir")
        self.assertIn("version 99", self.cruller("scale-1.ir", status=1).stderr)

    def test_corpus(self):
        self.assertEqual(list(self.stats("corpus-1")), ["scale"])
        manifest, = (STORED / "corpus-1").glob("*.program")
        self.make_later(manifest.relative_to(STORED), "cruller-program")
        self.assertIn("has version 99", self.cruller("stats", "corpus-1", status=1).stderr)

    def test_binaries(self):
        for name in ("scale-0.1.0.hsaco", "scale-0.1.0.zebin"):
            self.assertEqual(self.scale(name), "by 0.5\n0.5 2 4.5 8\n")

    def test_statistics_in_a_zebin(self):
        _, saved = json.loads((STORED / "stats-1.json").read_text())["kernels"]
        self.assertEqual(self.stats(saved["file"])["scale"]["grfs"], saved["grfs"])
        binary = (STORED / saved["file"]).read_bytes()
        self.write("later", binary.replace(b"\1\0\0\0Cruller", b"\2\0\0\0Cruller"))
        self.assertIn("a later Cruller", self.cruller("stats", "later", status=1).stderr)

    def test_a_profile_keeps_its_version_and_fields(self):
        self.scale("scale-1.ir", "--profile=new.json")
        old, new = (json.loads((self.folder / name).read_text())
                    for name in ("profile-1.json", "new.json"))
        for key, value in old.items():
            self.assertIsInstance(new[key], type(value))
        self.assertEqual((new["version"], new["global"]), (old["version"], old["global"]))
