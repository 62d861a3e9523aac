"""The shape of the IR that the front end makes, where the optimiser and the host depend on it."""

from harness import CliTest


class Lowering(CliTest):
    def lower(self, source):
        self.write("a.cl", source)
        return self.cruller("--print-after=front-end", "--verify", "-O0", "-Werror", "a.cl", "-o",
                            "a.hsaco").stderr

    def lower_body(self, statements):
        return self.lower("kernel void k(global int *p, global float *f, int n, uint u, float x) "
                          f"{{ {statements} }}")

    def test_signature(self):
        text = self.lower("""
            typedef float4 real;
            typedef struct { char a; long b; } pair;
            __attribute__((reqd_work_group_size(8, 4, 2), vec_type_hint(real))) kernel void k(
                const global real *restrict, constant unsigned *, volatile local short *, pair,
                uchar3);
            __attribute__((work_group_size_hint(1, 2, 3))) kernel void k(
                const global real *restrict in, constant unsigned *table, volatile local short *t,
                pair both, uchar3 rgb) {}""")
        header = text[text.index("kernel @k("):text.index(" {\n")]
        self.assertEqual(" ".join(header.split()), (
            'kernel @k( b64 %1 global name="in" type="real*" element=float components=4 '
            'pointee_align=16 const restrict, '
            'b64 %2 constant name="table" type="uint*" element=uint const, '
            'b32 %3 local name="t" type="short*" element=short pointee_align=2 volatile, '
            'b64 %4 struct name="both" type="pair" size=16, '
            'b64 %5 value name="rgb" type="uchar3" element=uchar components=3 size=4 align=4) '
            'required_group_size=8,4,2 group_size_hint=1,2,3 vector_type_hint="float4"'))

    def test_only_what_a_kernel_reaches_is_lowered(self):
        text = self.lower("""
            constant int unused_table[] = {1}, used_table[] = {2, 3};
            int undefined(void);
            int unreached(void) { return undefined() + unused_table[0]; }
            kernel void k(global int *p) {
                if (sizeof(int) == 2) *p = unreached();
                *p = 0 && unreached() ? undefined() : used_table[*p];
                return;
                unreached();
            }""")
        self.assertIn("used_table", text)
        self.assertNotRegex(text, "unused_table|unreached|undefined")

    def test_signed_scalars_do_not_wrap(self):
        self.assertRegex(self.lower_body("*p = n * n;"), "mul nsw b32")
        self.assertRegex(self.lower_body("*p = u * u;"), "mul b32")

    def test_contraction(self):
        for expression in ("x * x + 1", "1 - x * x", "-(x * x) - 1", "x += x * x"):
            with self.subTest(expression):
                self.assertIn("fmad", self.lower_body(f"*f = {expression};"))
        self.assertNotIn("fmad", self.lower_body("float y = x * x; *f = y + 1;"))
        off = '_Pragma("OPENCL FP_CONTRACT OFF")'
        self.assertEqual(self.lower_body(f"{{ {off} f[0] = x * x + 1; }} f[1] = x * x + 2;")
                         .count("fmad"), 1)

    def test_cheap_safe_operands_need_no_branch(self):
        self.assertNotIn("branch", self.lower_body("*p = n > 0 && u < 4 || x > 1 ? n + 1 : 2;"))
        self.assertIn("branch", self.lower_body("*p = n > 0 && p[n];"))

    def test_variables_stay_out_of_memory(self):
        self.assertNotIn("slot", self.lower_body("int4 v = n; v[n] = 1; *p = v[u];"))
        self.assertNotIn("slot", self.lower_body("int table[] = {3, 1, 4}; *p = table[n];"))
        self.assertIn("slot", self.lower_body("int table[] = {3, 1}; table[u]++; *p = table[n];"))

    def test_a_struct_argument_is_copied_only_if_need_be(self):
        kernel = "typedef struct { int a[4]; } s; kernel void k(global int *p, s v) { %s }"
        self.assertNotIn("slot", self.lower(kernel % "*p = v.a[*p];"))
        self.assertIn("slot", self.lower(kernel % "v.a[0] = 1; *p = v.a[*p];"))

    def test_a_variable_in_a_loop_starts_afresh(self):
        self.assertIn("forget", self.lower_body("while (n--) { int a[2]; a[u] = n; *p += a[0]; }"))

    def test_alignment_follows_the_types(self):
        source = """
            typedef struct __attribute__((packed)) { char c; int i; } tight;
            typedef struct { float4 v; int i, j; } wide;
            kernel void k(global tight *t, global wide *w) { w->i = t->i; w->j = w->v.z; }"""
        accesses = [line for line in self.lower(source).splitlines() if "global %" in line]
        self.assertEqual([line.split()[-1] for line in accesses],
                         ["align=1", "align=16", "align=8", "align=4"])

    def test_wishes_to_unroll(self):
        for wish, expected in {
            '_Pragma("unroll")': "unroll=full",
            '_Pragma("unroll 2 * 2")': "unroll=4",
            '_Pragma("nounroll")': "unroll=1",
            '_Pragma("clang loop vectorize(enable) unroll_count(3)")': "unroll=3",
            "__attribute__((opencl_unroll_hint(5)))": "unroll=5",
        }.items():
            with self.subTest(wish):
                self.assertIn(expected, self.lower_body(f"{wish} for (; n; n--) p[n] = 0;"))
