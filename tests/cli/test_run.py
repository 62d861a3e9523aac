"""cruller run: values, files, sizes and usage errors."""

import json

import numpy as np
from harness import CliTest

KERNELS = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef float real;
typedef struct { char tag; double weight; int count; } Mixed;
typedef struct { int count; float weight; } Words;
#define ITEM get_global_id(0)
kernel void scale(global float *data, float by) { data[ITEM] *= by; }
kernel void keep(global char *c, global ulong *u, global half *h, global float *f,
                 global double *d) {}
kernel void copy(global const int *in, global int *out) { out[ITEM] = in ? in[ITEM] : -1; }
kernel void typedefs(global const real *in, global real *out, real by)
{
    out[ITEM] = in[ITEM] * by;
}
kernel void values(global double *out, float3 v, Mixed m, Words w, short s)
{
    out[0] = v.z, out[1] = m.tag, out[2] = m.weight, out[3] = m.count;
    out[4] = w.count, out[5] = w.weight, out[6] = s;
}
kernel void reverse(global int *data, local int *shared)
{
    shared[get_local_id(0)] = data[ITEM];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ITEM] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(void) {}
"""

KEEP = {"c": "0", "u": "0", "h": "0", "f": "0", "d": "0"}


class RunTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("k.cl", KERNELS)
        self.program = ["k.cl"]

    def run_kernel(self, kernel, items, values, *options, status=0):
        arguments = [f"--arg={name}={value}" for name, value in values.items()]
        return self.cruller("run", *self.program, "--kernel", kernel, "--global", items, *arguments,
                            *options, status=status)

    def echo(self, name, value, *options, status=0):
        """What a buffer that no kernel touches prints as."""
        result = self.run_kernel("keep", 1, {**KEEP, name: value}, "--print", name, *options,
                                 status=status)
        return result.stderr if status else result.stdout.strip()


class Values(RunTest):
    def test_source_binary_and_interpreter_agree(self):
        binary = self.clang("k.cl", "-cl-kernel-arg-info")
        interpreted = ["k.cl", "--interpret"]
        for program in [["k.cl"], interpreted, [*interpreted, "-O0"], [binary]]:
            with self.subTest(program):
                self.program = program
                scaled = self.run_kernel("scale", 4, {"data": "range:4", 1: "0.5"}, "--print=0")
                self.assertEqual((scaled.stdout, scaled.stderr), ("0 0.5 1 1.5\n", ""))
                values = {"out": "zeros:7", "v": "1,2,3", "m": "char:-4,double:0.1,6", "w": "7,8.5",
                          "s": -9}
                self.assertEqual(self.run_kernel("values", 1, values, "--print=out").stdout,
                                 "3 -4 0.1 6 7 8.5 -9\n")
                self.assertEqual(self.run_kernel("reverse", 4, {0: "1,2,3,4", 1: "local:8"},
                                                 "--local=2", "--print=0").stdout, "2 1 4 3\n")
                self.assertEqual(self.run_kernel("copy", 1, {0: "null", 1: 0}, "--print=1").stdout,
                                 "-1\n")

    def test_integers_keep_every_bit(self):
        self.assertEqual(self.echo("c", "-128,127,0xff,010,1e2"), "-128 127 -1 10 100")
        self.assertEqual(self.echo("u", "18446744073709551615"), "18446744073709551615")

    def test_floats_read_back_exactly(self):
        self.assertEqual(self.echo("f", "0.1,-0,inf,nan,1e-45,2.5f"),
                         "0.1 -0 inf nan 1.4013e-45 2.5")
        for name, kind in [("h", "f2"), ("f", "f4"), ("d", "f8")]:
            values = np.frombuffer(np.random.default_rng(1).bytes(8000), kind)
            values = values[np.isfinite(values)]
            self.write("in.bin", values.tobytes())
            printed = self.echo(name, "@in.bin", "--save", f"{name}=saved.txt")
            self.assertEqual(np.array(printed.split(), kind).tobytes(), values.tobytes())
            self.assertEqual(self.echo(name, "@saved.txt"), printed)

    def test_random_values_repeat(self):
        values = self.echo("f", "random:100")
        self.assertEqual(values, self.echo("f", "random:100"))
        self.assertEqual(len({word for word in values.split() if 0 <= float(word) < 1}), 100)

    def test_typedefs(self):
        values = {0: "1,2.5", 1: "zeros:2", 2: "2.0"}
        self.assertEqual(self.run_kernel("typedefs", 2, {**values, 0: "1,2", 2: 2},
                                         "--print=out").stdout, "2 4\n")
        self.program = [self.clang("k.cl")]
        self.assertEqual(self.run_kernel("typedefs", 2, values, "--print=1").stdout, "2 5\n")
        values[0] = "range:2"
        self.assertIn("--type", self.run_kernel("typedefs", 2, values).stderr)
        result = self.run_kernel("typedefs", 2, values, "--type=0=float", "--print=1")
        self.assertEqual((result.stdout, result.stderr), ("0 2\n", ""))


class Files(RunTest):
    def test_npy_keeps_its_shape_and_takes_the_kernels_type(self):
        for kind in ["<f4", ">f4", "<f8", "<i8", "u1"]:
            np.save(self.folder / "in.npy", np.arange(6, dtype=kind).reshape(2, 3))
            self.run_kernel("scale", 6, {0: "@in.npy", 1: 2}, "--save=0=out.npy",
                            "--save=0=out.bin")
            saved = np.load(self.folder / "out.npy")
            self.assertEqual((saved.dtype, saved.tolist()), (np.float32, [[0, 2, 4], [6, 8, 10]]))
            self.assertEqual((self.folder / "out.bin").read_bytes(), saved.tobytes())

    def test_bad_npy(self):
        for array, cause in [(np.array([1.5]), "element 0"), (np.array([1, 300]), "element 1"),
                             (np.ones((2, 3), order="F"), "Fortran"),
                             (np.array([1j]), "raw bytes")]:
            np.save(self.folder / "in.npy", array)
            self.assertIn(cause, self.echo("c", "@in.npy", status=1))
        np.save(self.folder / "in.npy", np.arange(4))
        self.write("in.npy", (self.folder / "in.npy").read_bytes()[:-1])
        self.assertIn("shorter than its shape", self.echo("c", "@in.npy", status=1))

    def test_text_as_people_save_it(self):
        for text in ["1.5 2\n3 -4\n", "\ufeff1.5,2\r\n3,-4", "1,5;2\n3;-4\n", "1.5\t2\r3\t-4\r",
                     'x,y\n"1.5","2"\n\n3, -4,\n,\n', "# made by numpy\n1.5e+00 2 3 -4 # end\n",
                     "Δx [m.];Δy\n1,5;2\n;\n3;-4\n", "1.5,\n2, 3,\n-4"]:
            with self.subTest(text):
                self.write("in.csv", text)
                self.assertEqual(self.echo("f", "@in.csv"), "1.5 2 3 -4")

    def test_doubtful_text_is_refused(self):
        for text, cause in [("1,2\n3,,4\n", "in.csv:2: a cell is empty"), ("", "no numbers"),
                            ("1,5\t2,5\n", "in.csv:1: the row mixes"), ("1\nx\n", "in.csv:2: 'x'"),
                            ("1\n2".encode("utf-32"), "UTF-8"), ('"1,5","2,5"', "1: a comma"),
                            ("1,2,\n3,4,5\n", "in.csv:1: a cell is empty"),
                            ("1,2,3\n4,5,\n", "in.csv:2: a cell is empty"),
                            ("1.200;2\n3,5;4\n", "in.csv:2: a comma"), ("x\nn/a\n1\n", "'n/a'"),
                            (",x\n0,1.5\n1,2\n", "in.csv:1: a column has no heading"),
                            ("l0,2\n3,4\n", "in.csv:1: 'l0'"), ("#DIV/0!,2\n", "'#DIV/0!'")]:
            with self.subTest(text):
                self.write("in.csv", text)
                self.assertIn(cause, self.echo("f", "@in.csv", status=1))

    def test_raw_bytes_must_be_whole_values(self):
        self.write("in.bin", b"12345")
        self.assertIn("whole number of float", self.echo("f", "@in.bin", status=1))

    def test_a_fault_saves_nothing(self):
        saved = self.write("out.txt", "precious")
        result = self.run_kernel("scale", 5, {0: "zeros:4", 1: 1}, "--save=0=out.txt", status=1)
        self.assertIn("work-item (4, 0, 0)", result.stderr)
        self.assertEqual(saved.read_text(), "precious")


class Usage(RunTest):
    def test_default_local_size(self):
        for kernel, items, values, local in [("fixed", "8,8", {}, [4, 2, 1]),
                                             ("keep", "1000", KEEP, [250, 1, 1]),
                                             ("keep", "8,64,3", KEEP, [8, 32, 1])]:
            profile = self.run_kernel(kernel, items, values, "--profile=-").stdout
            self.assertEqual(json.loads(profile)["local"], local)

    def test_offset(self):
        result = self.run_kernel("scale", 2, {0: "1,1,1", 1: 3}, "--offset=1", "--print=0")
        self.assertEqual(result.stdout, "1 3 3\n")

    def test_errors(self):
        good = {"data": "zeros:4", "by": 1}
        for values, options, cause in [
            ({"data": 1}, [], "argument 'by' (float): it is missing; give it with --arg by="),
            ({**good, 1: 2}, [], "given twice"),
            ({**good, "size": 1}, [], "no argument 'size'; it has 'data' (float*), 'by' (float)"),
            ({**good, "by": "1,2"}, [], "takes 1 number, not 2"),
            ({**good, "by": "1e39"}, [], "'1e39' is not a number of type float"),
            ({**good, "data": "1,,2"}, [], "'' is not a number"),
            ({**good, "data": "zeros:-1"}, [], "needs a count"),
            ({**good, "data": "ones:4"}, [], "is none of"),
            ({**good, "data": "local:4"}, [], "only a local pointer"),
            (good, ["--print=by"], "needs a global or constant buffer"),
            (good, ["--local=3"], "does not divide"),
            (good, ["--local=2,2"], "more dimensions"),
            (good, ["--global=0"], "--global takes"),
            (good, ["--global=512", "--local=512"], "at most 256"),
            (good, ["--kernel=other"], "no kernel 'other'; it has scale, keep"),
            (good, ["--save=data=k.cl"], "would overwrite"),
            (good, ["--arg=data"], "takes ARG=VALUE"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.run_kernel("scale", 4, values, *options, status=2).stderr)
        self.assertIn("'128' is not a number of type char", self.echo("c", "128", status=2))
        self.assertIn("requires a local size of 4,2,1",
                      self.run_kernel("fixed", "8,8", {}, "--local=8,1", status=2).stderr)
        self.assertIn("--global is missing", self.cruller("run", "k.cl", status=2).stderr)
        self.assertIn("--kernel", self.cruller("run", "k.cl", "--global=1", status=2).stderr)

    def test_a_binary_has_no_ir(self):
        result = self.cruller("run", self.compile("k.cl"), "--global=1", "--interpret", status=2)
        self.assertIn("no IR to interpret", result.stderr)
