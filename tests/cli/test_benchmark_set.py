"""The nine benchmark programs compile whole, into files that LLVM's tools vouch for."""

from amd_checks import Elf, check_program
from harness import CORPUS, CliTest

import corpus

# As clang's binaries have them.
KERNELS = {
    "xaxpy": ["Xaxpy", "XaxpyBatched", "XaxpyFaster", "XaxpyFastest"],
    "xdot": ["Xdot", "XdotEpilogue"],
    "xgemv": ["Xgemv", "XgemvFast", "XgemvFastRot"],
    "xgemm": ["Xgemm"],
    "xgemm-direct": ["XgemmDirect" + layout for layout in ("NN", "NT", "TN", "TT")],
    **{name: [f"{name}_{kind}{words}" for kind in "ms" for words in ("04", "08", "16")]
       for name in corpus.HASHCAT_BENCHMARKS},
}


class BenchmarkSet(CliTest):
    def test_gfx1100(self):
        self.check_every_program("gfx1100")

    def test_gfx900(self):
        self.check_every_program("gfx900")

    def check_every_program(self, target):
        programs = corpus.benchmark(CORPUS)
        self.assertEqual([program.name for program in programs], list(KERNELS))
        for program in programs:
            with self.subTest(program=program.name):
                binary = check_program(program.source, ["--verify", *program.options], self.folder,
                                       target)
                self.assertEqual(sorted(name[:-len(".kd")] for name in Elf(binary).exported
                                        if name.endswith(".kd")), KERNELS[program.name])
