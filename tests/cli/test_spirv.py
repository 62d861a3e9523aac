"""SPIR-V as glslang and llvm-spirv make it, on every target; and modules that are wrong."""

import random
import re
import struct
import sys

import numpy as np

from harness import CRULLER, ROOT, CliTest, execute

SHADERS = ROOT / "tests" / "cli" / "shaders"
TARGETS = [line.split()[0] for line in execute([CRULLER, "targets"]).stdout.splitlines()]
KERNEL_WITH_CONSTANT = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %value SpecId 7
%void = OpTypeVoid
%int = OpTypeInt 32 0
%value = OpSpecConstant %int 1
%pointer = OpTypePointer CrossWorkgroup %int
%type = OpTypeFunction %void %pointer
%k = OpFunction %void None %type
%out = OpFunctionParameter %pointer
%entry = OpLabel
OpStore %out %value
OpReturn
OpFunctionEnd
"""
PREAMBLE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%yes = OpConstantTrue %bool
%one = OpConstant %int 1
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
"""


class SpirvTest(CliTest):
    def glslang(self, source, environment="vulkan1.1"):
        module = self.folder / f"{source.stem}-{environment}.spv"
        execute(["glslangValidator", "--target-env", environment, source, "-o", module])
        return module

    def shader(self, name, *environment):
        return self.glslang(SHADERS / f"{name}.comp", *environment)

    def launch(self, module, size, result, *options, **arguments):
        """The contents of buffer `result` afterwards. An array argument goes as its bytes."""
        words = []
        for name, value in arguments.items():
            if isinstance(value, np.ndarray):
                value = f"@{self.write(name + '.bin', value.tobytes())}"
            words += ["--arg", f"{name}={value}"]
        self.cruller("run", module, "--verify", "--global", size, *options, *words,
                     "--save", f"{result}=result.bin")
        return np.fromfile(self.folder / "result.bin", arguments[result].dtype)

    def expect_everywhere(self, expected, module, size, result, *options, **arguments):
        self.assertIn("gfx1100", TARGETS)
        for variant in [["--target", target] for target in TARGETS] + [["-O0"]]:
            with self.subTest(module=module.name, variant=variant):
                np.testing.assert_array_equal(
                    self.launch(module, size, result, *variant, *options, **arguments), expected)

    def refusal(self, module, *options):
        return self.cruller(module, *options, "-o", "out", status=1).stderr


class Shaders(SpirvTest):
    def test_reduction(self):
        values = np.arange(256, dtype=np.uint32) ** 2
        for environment in ["vulkan1.0", "vulkan1.3"]:  # SPIR-V 1.0 and 1.6
            self.expect_everywhere([values[:200].sum()], self.shader("reduce", environment), 256,
                                   "Total", Values=values, Total=np.zeros(1, np.uint32),
                                   Parameters=200)

    def test_prefix_sum(self):
        values = np.random.default_rng(1).integers(-99, 99, (2, 128), np.int32)
        self.expect_everywhere(values.cumsum(1).ravel(), self.shader("prefix_sum"), 256, "Values",
                               Values=values)

    def test_tiled_product_with_a_specialised_group_size(self):
        a, b = np.random.default_rng(2).integers(-9, 9, (2, 32, 32)).astype(np.float32)
        for tile in [16, 8]:
            self.expect_everywhere((a @ b).ravel(), self.shader("product"), "32,32", "C",
                                   f"--spec=0={tile}", A=a, B=b, C=np.zeros_like(a), Shape="32")

    def test_histogram(self):
        data = np.random.default_rng(3).integers(0, 256, 1000, np.uint8)
        self.expect_everywhere(np.bincount(data, minlength=256), self.shader("histogram"), 128,
                               "Counts", Bytes=data, Counts=np.zeros(256, np.uint32),
                               Parameters=1000)

    def test_language(self):
        checks = len(re.findall(r"^ +(CHECK|NEAR)", (SHADERS / "language.comp").read_text(), re.M))
        options = ["--spec=1=3", "--spec=2=0.25", "--spec=3=true"]
        arguments = dict(Result=np.zeros(2, np.int32), Counting=np.arange(52, dtype=np.float32),
                         Tail=np.zeros(12, np.float32), Tail_bytes=48)
        module = self.shader("language", "vulkan1.2")
        self.expect_everywhere([0, checks], module, 1, "Result", "--spec=4=false", *options,
                               **arguments)
        self.assertEqual(list(self.launch(module, 1, "Result", *options, **arguments)), [0, checks])
        self.assertEqual(list(self.launch(module, 1, "Tail", *options, **arguments)),
                         [0, 0, 1, 3, 2, 4, 0, 0, 0, 0, 7, 8])

    def test_subgroups_with_inactive_lanes(self):
        module = self.shader("subgroups")
        for target in TARGETS:
            with self.subTest(target=target):
                failed, checks = self.launch(module, 64, "Result", "--target", target,
                                             Result=np.zeros(2, np.int32))
                self.assertEqual(failed, 0)
                self.assertGreater(checks, 64 * 7)

    def test_arguments_are_in_the_order_of_sets_and_bindings(self):
        text = self.cruller(self.shader("histogram"), "--emit=ir").stdout
        self.assertRegex(text, r"(?s)Bytes.*Counts.*Parameters")

    def test_either_byte_order(self):
        module = self.shader("product")
        swapped = self.write("swapped.spv", np.fromfile(module, np.uint32).byteswap().tobytes())
        self.assertEqual(self.compile(module, output="a").read_bytes(),
                         self.compile(swapped, output="b").read_bytes())


class Kernels(SpirvTest):
    def translate(self, source, level):
        execute(["clang-15", "-target", "spir64", "-cl-std=CL1.2", "-c", "-emit-llvm", level,
                 source, "-o", "k.bc"], cwd=self.folder)
        execute(["llvm-spirv-15", "k.bc", "-o", f"k{level}.spv"], cwd=self.folder)
        return self.folder / f"k{level}.spv"

    def test_printf_and_a_copy_of_unknown_size(self):
        source = self.write("k.cl", r"""kernel void k(global char *text, int size) {
            __builtin_memcpy(text + size, text, size);
            printf("%d %s %v2hlf %.1f%% %c\n", -size, "hi", (float2)(size, 2), 1.5f, text[3]); }""")
        result = self.cruller("run", self.translate(source, "-O2"), "--verify", "--global=1",
                              "--arg=0=65,66,0,0,0", "--arg=1=2", "--print=0")
        self.assertEqual(result.stdout.split(),
                         "-2 hi 2.000000,2.000000 1.5% B 65 66 65 66 0".split())

    def test_kernel_from_llvm_spirv(self):
        record = np.frombuffer(struct.pack("b15x4i3h10x", 1, 2, 3, 4, 5, 60, 70, 80), np.uint8)
        expected = [[5, 30, 69, 3, -255, -1], [5, 25, 79, 129, -246, 5],
                    [3, 22, 89, 254, -244, 0x20001], [3, 21, 69, 258, -242, -1]]
        for level in ["-O0", "-O1"]:
            module = self.translate(ROOT / "tests/cli/kernels/translated.cl", level)
            self.expect_everywhere(np.ravel(expected), module, 4, "0",
                                   "--arg=2=local:32", "--arg=3=1,1.251,3,4",
                                   **{"0": np.zeros(24, np.int32), "1": record})


class Driver(SpirvTest):
    def test_program_from_il(self):
        module = self.write("k.spvasm", KERNEL_WITH_CONSTANT)
        execute(["spirv-as", module, "-o", self.folder / "k.spv"])
        host = ROOT / "tests/cli/il_host.py"
        result = self.cruller("exec", "--target", "gfx1100", "--", sys.executable, host, "k.spv")
        self.assertEqual(result.stdout.split(), ["-30", "-71", "-30", "0", "1234"])


class BadInput(SpirvTest):
    def assemble(self, text):
        execute(["spirv-as", "-o", self.folder / "bad.spv", "-"], stdin=text)
        return "bad.spv"

    def test_faults_are_named_and_placed(self):
        end = "\nOpReturn\nOpFunctionEnd"
        for body, message in [
            ("%x = OpIAdd %int %one %yes", "OpIAdd at byte 0x[0-9a-f]+: the operand %.* type"),
            ("%x = OpIAdd %int %x %one", r"%\d+ is not a value here"),
            ("%x = OpFAdd %int %one %one", "is of the wrong kind here"),
            ("%x = OpDPdx %float %one", "OpDPdx at byte .*: this instruction is not supported"),
            ("%x = OpFunctionCall %void %absent", "is not in the module"),
            ("OpBranch %entry\n%b = OpLabel", "a branch leads to the first block"),
            ("OpBranchConditional %yes %a %b\n%a = OpLabel\n%x = OpNot %int %one\nOpBranch %b\n"
             "%b = OpLabel\n%y = OpNot %int %x", "its definition doesn't dominate"),
            ("OpBranch %a\n%a = OpLabel\n%x = OpPhi %int", "phi lacks this block's value"),
            ("OpSwitch %one %a 1 %a 1 %a\n%a = OpLabel", "two cases have the same value"),
        ]:
            with self.subTest(body=body):
                self.assertRegex(self.refusal(self.assemble(PREAMBLE + body + end)), message)

    def test_what_is_unsupported_is_named(self):
        for name, source, message in [
            ("a.frag", "void main() {}", "OpEntryPoint at byte .*: the stage Fragment is not"),
            ("b.comp", "layout(binding = 0, r32f) uniform image2D i; void main() {}", "images"),
            ("c.comp", "layout(binding = 0) buffer B { int x; } b[2]; void main() {}", "arrays of"),
        ]:
            module = self.glslang(self.write(name, "#version 450\n" + source))
            self.assertRegex(self.refusal(module), message)
        self.assertIn("OpCapability at byte 0x14: the capability Pipes is not supported",
                      self.refusal(self.assemble("OpCapability Pipes")))
        self.assertIn("the capability 9999 is", self.refusal(self.assemble("!0x20011 !9999")))

    def test_wrong_specialisations(self):
        module = self.shader("product")
        self.assertIn("no specialisation constant with id 9", self.refusal(module, "--spec=9=1"))
        self.assertIn("not a value of type uint", self.refusal(module, "--spec=0=1.5"))
        self.assertIn("a group of 0 x 0 x 1", self.refusal(module, "--spec=0=0"))
        self.cruller(module, "--spec=x", status=2)

    def test_no_prefix_of_a_module_compiles(self):
        whole = self.shader("reduce").read_bytes()
        for size in [*range(4, len(whole), 52), len(whole) - 4, len(whole) - 1]:
            self.write("cut.spv", whole[:size])
            self.assertIn("error: cut.spv: ", self.refusal("cut.spv"))

    def test_changed_words_never_crash(self):
        words = np.fromfile(self.shader("language"), np.uint32)
        choices = random.Random(4)
        for _ in range(60):
            changed = words.copy()
            changed[choices.randrange(5, len(words))] = choices.choice(words)
            result = self.cruller(self.write("changed.spv", changed.tobytes()), "--verify",
                                  "-fsyntax-only", status=None)
            self.assertIn(result.returncode, [0, 1])
            self.assertNotRegex(result.stderr, "invalid IR|internal")
