"""The random kernels of tests/fuzz: the first seeds, the saved failures, and the tool itself."""

import sys

from harness import FAMILIES, ROOT, CliTest, execute


class RandomKernels(CliTest):
    def fuzz(self, *arguments, status=0):
        command = [sys.executable, "-B", "-m", "fuzz", "--failures", self.folder, *arguments]
        result = execute(command, None, cwd=ROOT / "tests")
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def test_every_way_of_running_agrees(self):
        report = self.fuzz("--count", 200, "--no-reduce", "--tally", 200)
        self.assertTrue(report.endswith("\n200 kernels checked, 0 failed\n"), report)
        for target in FAMILIES:
            self.assertIn(f"{target} 200", report)

    def test_clangs_binaries_agree(self):
        report = self.fuzz("--count", 6, "--no-reduce", "--way=clang",
                           "--way=clang -mcpu=gfx900")
        self.assertEqual(report, "6 kernels checked, 0 failed\n")

    def test_kernels_that_once_failed(self):
        files = sorted((ROOT / "tests" / "fuzz" / "regressions").glob("*.cl"))
        self.assertTrue(files)
        self.assertEqual(self.fuzz(*files), f"{len(files)} kernels checked, 0 failed\n")

    def test_a_seed_names_one_kernel(self):
        kernels = [self.fuzz("--print", "--seed", seed) for seed in (7, 7, 8)]
        self.assertEqual(kernels[0], kernels[1])
        self.assertNotEqual(kernels[0], kernels[2])

    def test_a_planted_fault_is_found_and_reduced(self):
        way = "--way=--interpret -Dcontinue=break"
        self.fuzz("--count", 40, "--no-reduce", way, status=1)
        whole = min(self.folder.glob("*.cl"), key=lambda path: path.stat().st_size)
        size = whole.stat().st_size
        self.fuzz("--seed", whole.stem.removeprefix("seed-"), "--count", 1, way, status=1)
        self.assertLess(whole.stat().st_size, size / 3)
        self.assertEqual(whole.read_text().count("continue;"), 1)
        self.assertIn("words differ", self.fuzz(whole, way, status=1))
