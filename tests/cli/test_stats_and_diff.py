"""`cruller stats` over many programs, and `cruller diff` of two such runs."""

import csv
import io
import json
import os
import pty
import re
import subprocess

from harness import CORPUS, CRULLER, TIMEOUT, CliTest

import corpus

AMD = {"target": "gfx900", "instructions": 100, "code_bytes": 400, "sgprs": 10, "vgprs": 20,
       "spilled_sgprs": 0, "spilled_vgprs": 0, "lds_bytes": 0, "private_bytes": 0,
       "scratch_bytes": 0, "max_waves": 10}
INTEL = {**AMD, "target": "xe-lp", "simd": 16, "grfs": 50, "spilled_grfs": 0, "spilled_flags": 0}


def kernel(name, base=AMD, **figures):
    return {"file": "k.cl", "name": name, **base, **figures}


class Stats(CliTest):
    def program(self, path, name):
        return self.write(path, f"kernel void {name}(global int *x) {{ x[0] = 1; }}")

    def test_folders_in_order_on_any_number_of_threads(self):
        names = [f"k{number:02}" for number in range(20)]
        for name in names:
            self.program(f"all/{name[:2]}/{name}.cl", name)
        self.compile(self.program("last.cl", "last"), output="all/z.hsaco")
        self.write("all/notes.txt", "no program")
        self.write("all/k0/bad.cl", "first")
        self.write("all/k1/bad.cl", "second")
        (self.folder / "all/k0/loop").symlink_to("..")
        one, many = (self.cruller("stats", "--json", "-j", threads, "all/",
                                  status=1) for threads in (1, 7))
        self.assertEqual((one.stdout, one.stderr), (many.stdout, many.stderr))
        self.assertEqual([row["name"] for row in json.loads(one.stdout)["kernels"]],
                         [*names, "last"])
        self.assertEqual(re.findall(r"^(\S+):1:\d+: error", one.stderr, re.M),
                         ["all/k0/bad.cl", "all/k1/bad.cl"])
        (self.folder / "empty").mkdir()
        self.assertIn("holds no programs", self.cruller("stats", "empty", status=1).stderr)

    def test_a_corpus_brings_each_programs_options(self):
        self.program("dump/a.cl", "NAME")
        for number in range(12):
            self.write(f"dump/{number:02}.program",
                       f"cruller-program 1\nsource a.cl\noption -DNAME=k{number}\n")
        figures = self.stats("dump", "-DUNUSED", "--target=gfx900", "-j4")
        self.assertEqual(list(figures), [f"k{number}" for number in range(12)])
        self.assertEqual({row["target"] for row in figures.values()}, {"gfx900"})

    def test_csv_agrees_with_json_and_holds_no_formula(self):
        name = '=1+"2",3.cl'
        self.program(name, "k")
        for target in ("gfx1100", "gen9"):
            text = self.cruller("stats", "--csv", f"--target={target}", name).stdout
            row, = csv.DictReader(io.StringIO(text))
            expected = {**self.stats(f"--target={target}", name)["k"], "file": "'" + name}
            self.assertEqual({key: value for key, value in row.items() if value},
                             {key: str(value) for key, value in expected.items()})

    def test_no_cell_is_a_formula_whatever_the_separator(self):
        for name in ("+a.cl", "-a.cl", "@a.cl", " =a.cl", "\t=a.cl", "a;=b.cl", "a\n=b.cl"):
            self.program(name, "k")
            text = self.cruller("stats", "--csv", "--", name).stdout
            for separator in ",;\t":
                for row in csv.reader(io.StringIO(text), delimiter=separator):
                    for cell in row:
                        self.assertNotRegex(cell, r"^\s*[-+=@]")

    def test_progress_shows_only_on_a_terminal(self):
        paths = [self.program(f"{name}.cl", name) for name in "abc"]
        self.assertEqual(self.cruller("stats", *paths).stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run([CRULLER, "stats", *paths], stdout=subprocess.DEVNULL, stderr=terminal,
                       check=True, timeout=TIMEOUT)
        os.close(terminal)
        shown = os.read(screen, 4096)
        os.close(screen)
        self.assertRegex(shown, rb"\r\[#{13} {27}\] 1 of 3 programs")


class Diff(CliTest):
    def diff(self, before, after, *options, status=0):
        for name, kernels in (("before.json", before), ("after.json", after)):
            self.write(name, json.dumps({"version": 1, "kernels": kernels}))
        return re.sub(" +", " ", self.cruller("diff", *options, "before.json", "after.json",
                                              status=status).stdout)

    def test_totals_counts_and_extremes(self):
        text = self.diff([kernel(name) for name in ("same", "better", "worse", "lost")],
                         [kernel("gained"), kernel("worse", vgprs=30, max_waves=8, scratch_bytes=4),
                          kernel("better", code_bytes=300), kernel("same")])
        everything, affected = text.split("Totals from affected kernels (2 of 3):")
        self.assertIn("Code size: 1200 -> 1100 (-8.33 %)", everything)
        for line in ("Code size: 800 -> 700 (-12.50 %)", "VGPRs: 40 -> 50 (+25.00 %)",
                     "Scratch: 0 -> 4 (new)", "SGPRs: 20 -> 20 (0.00 %)", "Code size 1 0\n",
                     "Max waves 0 1\n", "Worst kernels:\n worse in k.cl (gfx900)\n",
                     "Best kernels:\n better in k.cl", "Kernels lost: 1\n lost in k.cl",
                     "Kernels gained: 1\n gained in k.cl", "Regressions: 3\n"):
            self.assertIn(line, affected)
        self.assertNotIn("GRFs", text)

    def test_the_gate(self):
        before = [kernel("a"), kernel("b"), kernel("c", INTEL)]
        for status, after in (
                (0, before), (0, [kernel("a", vgprs=24), *before[1:], kernel("new")]),
                (0, [kernel("a", code_bytes=404), kernel("b", code_bytes=300), before[2]]),
                (1, [kernel("a", code_bytes=404), *before[1:]]), (1, before[1:]),
                (1, [kernel("a", max_waves=9), kernel("b", max_waves=16), before[2]]),
                (1, [kernel("a", spilled_sgprs=1), *before[1:]]),
                (1, [*before[:2], kernel("c", INTEL, simd=8)]), (0, [*before[:2],
                                                                     kernel("c", INTEL, simd=32)])):
            with self.subTest(after=after):
                self.diff(before, after, "--fail-on-regression", status=status)

    def test_files_pair_exactly_first_and_then_by_stem(self):
        text = self.diff([kernel("k", file="x/a.cl", vgprs=1), kernel("k", file="y/a.cl"),
                          kernel("k", file="old/b.hsaco")],
                         [kernel("k", file="y/a.cl"), kernel("k", file="new/b.cl")])
        self.assertIn("affected kernels (0 of 2)", text)
        self.assertIn("Kernels lost: 1\n k in x/a.cl", text)

    def test_bad_files_are_refused(self):
        for text, message in (
                ("", "bad.json:1:0: not the JSON"), ("[]", 'needs a "version"'),
                ('{"version": 2, "kernels": []}', "has version 2"),
                ('{"version": 1, "kernels": [7]}', 'kernel 1 needs a string as its "file"'),
                *((json.dumps({"version": 1, "kernels": [kernel("k", vgprs=value)]}),
                   'as its "vgprs"')
                  for value in (-1, 1.5, "3", None, 2**32))):
            self.write("bad.json", text)
            self.assertIn(message, self.cruller("diff", "bad.json", "bad.json", status=1).stderr)
        self.cruller("diff", "bad.json", status=2)

    def test_tied_multiply_add_shrinks_clblast_on_gfx900(self):
        programs = [corpus.clblast_program(CORPUS, name) for name in corpus.CLBLAST_BENCHMARKS]
        runs = [[row for program in programs for row in self.stats(
            "--target=gfx900", "-cl-mad-enable", "-cl-denorms-are-zero", *extra, *program.options,
            program.source).values()] for extra in (["--disable-pass=tie-mad"], [])]
        text = self.diff(*runs, "--fail-on-regression")
        self.assertGreater(float(re.search(r"Code size: \d+ -> \d+ \(-([\d.]+) %", text)[1]), 3)
        self.assertRegex(text, r"Code size [1-9]\d* 0\n")
        self.diff(*reversed(runs), "--fail-on-regression", status=1)
