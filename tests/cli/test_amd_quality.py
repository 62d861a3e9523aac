"""The shapes of AMD code that keep it as fast as clang's. Each kernel also runs, against the IR
interpreter."""

import re
import unittest

from harness import CliTest

TARGETS = "gfx1100", "gfx900"
HEAD = ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global float *p, global uint *u, global uint *out, int n) {"
        "uint i = get_local_id(0); local uint shared[4096];")
LAUNCH = ["--global", "64", "--local", "64", "--arg", "p=random:8192", "--arg", "u=random:8192",
          "--arg", "out=zeros:8192", "--arg", "n=5", "--print", "out"]


class QualityTest(CliTest):
    def code(self, body, target, *options):
        """The kernel's labels and instructions, without delays, once it has given right results."""
        self.write("k.cl", f"{HEAD} {body} }}")
        options = "--verify", "--target", target, *options, "k.cl"
        self.assertEqual(self.cruller("run", *options, *LAUNCH).stdout,
                         self.cruller("run", "--interpret", "-O0", "k.cl", *LAUNCH).stdout)
        lines = re.findall(r"^(?:\t(?:[sv]|global|ds)_.*|\.L\w+:)", self.cruller(
            *options, "-S", "-o", "-").stdout, re.MULTILINE)
        return "".join(f"{line.strip()}\n" for line in lines if "s_delay_alu" not in line)

    def loop(self, code):
        found = re.search(r"(\.L\w+):\n(.*s_cbranch\w+ \1\n)", code, re.DOTALL)
        self.assertTrue(found, code)
        return found[2]


class UniformPressureTest(QualityTest):
    def test_more_uniform_values_than_spill_lanes_are_held_per_lane(self):
        count = 8100
        loads = "".join(f"uint a{k} = u[{k}];" for k in range(count))
        steps = "".join(f"x = x * a{k} + a{count - 1 - k};" for k in range(count))
        self.code(f"{loads} uint x = i; {steps} out[i] = x;", "gfx1100")
        self.assertEqual(self.stats("k.cl")["k"]["spilled_sgprs"], 0)


class LoopTest(QualityTest):
    GENERATOR = ("ulong s = u[i]; uint c = 0; for (int k = 0; k < n; k++) {"
                 "s = s * 0x5851f42d4c957f2dUL + 0x14057b7ef767814fUL; c ^= s >> 33; } out[i] = c;")

    def test_a_trip_takes_one_branch(self):
        for target in TARGETS:
            self.assertEqual(self.loop(self.code(self.GENERATOR, target)).count("branch"), 1)

    def test_accumulators_stay_in_place(self):
        for real, target in ("float", "gfx900"), ("double", "gfx900"), ("double", "gfx1100"):
            body = (f"{real}8 s = 0; for (int k = 0; k < n; k++) {{"
                    f"s = fma(convert_{real}8(vload8(i + k, p)), p[k], s);"
                    f"s = fma(convert_{real}8(vload8(i + 99, p + k)), p[k + 1], s); }}"
                    "vstore8(as_uint8(convert_float8(s)), i, out);")
            self.assertNotRegex(self.loop(self.code(body, target)), r"mov_b32\w* v\d+, v")

    def test_nested_ifs_update_in_place(self):
        body = ("float x = 0, y = 0; for (int k = 0; k < n; k++) { if (k == i) continue;"
                "float d = p[k * 64 + i]; if (d < 0.5f) { x += d * p[k]; y += d * p[k + i]; } }"
                "out[i] = x * 99 + y * 999;")
        self.assertNotRegex(self.loop(self.code(body, "gfx900")), r"mov_b32\w* v\d+, v")

    def test_constants_are_made_before_the_loop(self):
        for target in TARGETS:
            constant = r"_mov_b32\w* \w+, 0x"
            self.assertNotRegex(self.loop(self.code(self.GENERATOR, target)), constant)
            self.assertRegex(
                self.loop(self.code(self.GENERATOR, target, "--disable-pass=hoist-copies")),
                constant)


class SpillTest(QualityTest):
    def test_slots_beyond_a_large_array_share_their_offset(self):
        body = ("volatile uint far[2000]; uint v[40], w[40]; far[u[i] % 2000] = i;"
                "_Pragma(\"unroll\") for (int k = 0; k < 40; k++)"
                "{ v[k] = u[i + 64 * k]; w[k] = u[k]; }"
                "for (int turn = 0; turn < n + i % 3; turn++)"
                "_Pragma(\"unroll\") for (int k = 0; k < 40; k++) v[k] += v[(k + 7) % 40] ^ w[k];"
                "out[i] = v[0] + v[19] + far[u[i] % 2000];")
        for target in TARGETS:
            self.code(body, target, "--max-registers=16")
            listing = self.cruller("k.cl", "--target", target, "--max-registers=16", "-S", "-o",
                                   "-").stdout
            offsets = re.findall(r"s_movk?_.32 \w+, 0x[1-9a-f]+0000?\b", listing)
            accesses = re.findall("(scratch|buffer)_", listing)
            self.assertIn(len(offsets), range(1, len(accesses) // 2))


class SelectionTest(QualityTest):
    def expect(self, body, *patterns):
        """One pattern for each target, or one for both."""
        for target, pattern in zip(TARGETS, (patterns * 2)[:2]):
            with self.subTest(body=body, target=target):
                self.assertRegex(self.code(body, target), pattern)

    def test_a_long_multiplication_needs_no_moves_for_its_carries(self):
        body = ("ulong c = u[i]; for (int k = 0; k < 8; k++) {"
                "c += (ulong)u[i + 64] * u[i * 8 + k] + out[i * 8 + k];"
                "out[i * 8 + k] = c; c >>= 32; }")
        for target in TARGETS:
            self.assertLess(self.code(body, target).count("v_mov_b32"), 6)

    def test_a_scaled_index_is_one_instruction(self):
        self.expect("out[i] = (u + 4000)[(int)u[i] % 4000];", "v_mad_i64_i32")
        self.expect("out[i] = u[u[i] % (n + 9)];", "v_mad_u64_u32")

    def test_fused_integers(self):
        self.expect("out[i] = u[i] * u[i + 64] + i;", "v_mad_u64_u32")
        self.expect("out[i] = clamp((int)u[i] >> 22, -9, 300);", "v_med3_i32")
        self.expect("out[i] = max(min(u[i] >> 26, 50u), 7u);", "v_med3_u32")
        self.expect("out[i] = max(min(u[i] >> 26, 7u), 50u) + min(max(i, 9u), 3u);",
                    "^(?s:(?!.*med3))")
        self.expect("out[i] = u[i] + (p[i] < 0.5f);", "v_add_co_ci_u32", "v_addc_co_u32")
        self.expect("out[i] = u[i] - (p[i] < 0.5f);", "v_subrev_co_ci_u32", "v_subbrev_co_u32")

    def test_halves_are_computed_in_pairs(self):
        body = ("half4 x = convert_half4(vload4(i, p)), y = 0;"
                "for (int k = 0; k < n; k++) { y = fma(x, (half4)x.y, -y); x = fmin(x, y); }"
                "vstore2(as_uint2(y), i, out);")
        for target in TARGETS:
            self.assertRegex(self.loop(self.code(body, target)),
                             r"^(?:(?:v_pk_(?:fma|min)_f16|s_\w+) .*\n)+$")
        self.expect("global ushort2 *v = (global ushort2 *)u;"
                    "((global ushort2 *)out)[i] = v[i] * v[i + 64] - v[n].yx;",
                    r"v_pk_sub_u16 .*op_sel.*\n(s_.*\n)*global_store")

    def test_shorts_are_shifted_bounded_and_saturated_in_pairs(self):
        for vector, value, expected in (
                ("short2", "a >> (short)3", "v_pk_ashrrev_i16"),
                ("ushort2", "a >> b", "v_pk_lshrrev_b16"),
                ("ushort2", "a << b", "v_pk_lshlrev_b16"),
                ("short2", "min(a, b)", "v_pk_min_i16"),
                ("ushort2", "max(a, b)", "v_pk_max_u16"),
                ("short2", "sub_sat(a, b)", "v_pk_sub_i16 .*clamp"),
                ("ushort2", "add_sat(a, b)", "v_pk_add_u16 .*clamp"),
                ("ushort2", "sub_sat(a, (ushort2)40000)", "v_pk_sub_u16 .*clamp")):
            self.expect(f"global {vector} *v = (global {vector} *)u; {vector} a = v[i];"
                        f"{vector} b = v[i + 999]; ((global {vector} *)out)[i] = {value};",
                        rf"{expected}.*\n(s_.*\n)*global_store")

    def test_products_of_bytes_are_summed_at_once(self):
        for a, b in (("uchar4",) * 2, ("char4",) * 2, ("char4", "uchar4")):
            body = (f"int4 d = convert_int4(((global {a} *)u)[i]) *"
                    f"convert_int4(((global {b} *)u)[n]); out[i] = i + d.x + d.y + d.z + d.w;")
            self.assertIn("v_dot4", self.code(body, "gfx1100"))
            self.assertEqual("v_dot4" in self.code(body, "gfx906"), a == b)

    def test_carries_that_comparisons_find(self):
        self.expect("uint c = 0; for (int k = 0; k < 4; k++) { uint a = u[i * 4 + k];"
                    "uint s = a + (k & 1 ? ~a : u[i + k + 999]), over = s < a;"
                    "s += c; c = over | s < c; out[i * 4 + k] = s; }",
                    "^(?s:(?!.*v_cndmask.*v_cndmask))")

    def test_accumulations(self):
        self.expect("out[i] = popcount(u[i]) + i;", r"v_bcnt_u32_b32 v\d+, v\d+, v")
        self.expect("out[i] = abs_diff(u[i], u[i + 64]) + i;", r"v_sad_u32 v\d+, v\d+, v\d+, v")

    def test_multiplications_are_few(self):
        one = "^(?s:(?!.*v_mul_(lo|hi)).*v_mad_u64_u32(?!.*v_mad_u64_u32))"
        self.expect("uint x = u[i], y = u[i + 64]; out[i] = mul_hi(x, y) ^ x * y;", one)
        self.expect("ulong c = (ulong)u[i] * u[i + 64] + i; "
                    "out[i] = (uint)c ^ (uint)(c >> 32);", one)
        self.expect("out[i] = u[i] * 33 ^ u[i + 64] * 0x7fffffff;", "^(?s:(?!.*v_mul))")

    def test_a_uniform_byte_swap(self):
        self.expect("uint x = u[n];"
                    "out[i] = i + (rotate(x, 8u) & 0xff00ff | rotate(x, 24u) & ~0xff00ff);",
                    "v_perm_b32")

    def test_upper_halves_are_read_in_place(self):
        self.expect("half2 x = as_half2(u[i] & u[i + 64] & 0x3bff3bff | i << 16 & n << 20);"
                    "out[i] = as_uint((float)x.y + (float)(x.x - x.y));",
                    r"v_cvt_f32_f16\w* v\d+, v\d+\.h", "v_cvt_f32_f16_sdwa.*WORD_1")

    def test_fused_floats(self):
        # All bit patterns but the signalling NaNs.
        x, y = "as_float(u[i] | 0x400000)", "(i & 1 ? -0.0f : i & 2 ? NAN : p[i] * 4)"
        self.expect(f"out[i] = as_uint(fmin(fmin({x}, {y}), p[i]));", "v_min3_f32")
        self.expect(f"out[i] = as_uint(fmin(fmax({y}, 0.0f), 2.0f));", "v_maxmin_f32", "v_med3_f32")
        self.expect(f"out[i] = as_uint(fmin(fmax({y} * {x}, 0.0f), 1.0f));", "v_mul_f32.* clamp")
        self.expect("out[i] = as_uint((float)(u[i] >> 16 & 255));", "v_cvt_f32_ubyte2")

    def test_parts_are_read_in_place_on_gfx9(self):
        self.expect("uint x = u[i]; out[i] = (x >> 8 & 255) ^ (int)x >> 16;", "v_bfe_u32",
                    r"v_xor_b32_sdwa v\d+, (v\d+), sext\(\1\).*BYTE_1 .*WORD_1")

    def test_a_latch_compares_into_exec(self):
        self.expect("uint x = u[i] | 1, c = 0; do { x >>= 3; c += x; } while (x > 9); out[i] = c;",
                    r"v_cmpx\w+ .*\ns_cbranch_execnz", r"s_and_b64 exec, exec")

    def test_local_accesses_are_paired(self):
        def body(first, second):
            return (f"shared[i + {first}] = u[i]; shared[i + {second}] = i;"
                    "barrier(CLK_LOCAL_MEM_FENCE); uint j = u[i] & 63;"
                    f"out[i] = shared[j + {first}] - shared[j + {second}];")
        for first, second, form in (3, 70, ""), (2070, 2200, ""), (64, 3008, "(_stride|st)64"):
            self.expect(body(first, second),
                        f"(?s)store_2addr{form}_b32.*load_2addr{form}_b32",
                        f"(?s)write2{form}_b32.*read2{form}_b32")

    def test_a_load_is_not_paired_across_a_store(self):
        self.expect("shared[i] = 1; shared[i + 64] = 2; barrier(CLK_LOCAL_MEM_FENCE);"
                    "uint x = shared[i]; shared[i + (n & 1) * 64] = 3;"
                    "out[i] = x + shared[i + 64];",
                    "^(?s:(?!.*load_2addr))", "^(?s:(?!.*read2))")


class InterleavingTest(QualityTest):
    def test_independent_chains_need_few_delays(self):
        chains = "".join(f"uint {x} = u[i] + {k};" + f"{x} = rotate({x}, 3u) ^ n;" * 3
                         for k, x in enumerate("abcde"))
        self.code(f"{chains} out[i] = a + b + c + d + e;", "gfx1100")
        delays = [self.cruller(*options, "-S", "k.cl", "-o", "-").stdout.count("VALU_DEP_1")
                  for options in ([], ["--disable-pass=interleave"])]
        self.assertLess(delays[0] * 3, delays[1])


class LoadTest(QualityTest):
    def test_a_row_of_a_local_tile_is_one_load(self):
        for element in "ushort", "uint":
            body = (f"local {element} tile[64]; tile[i] = u[i]; barrier(CLK_LOCAL_MEM_FENCE);"
                    "uint sum = 0; int row = i / (4 * sizeof *tile);"
                    "for (int k = 0; k < 4; k++) sum = sum * 3 + tile[row * 4 + k]; out[i] = sum;")
            self.assertEqual(self.code(body, "gfx1100").count("ds_load"), 1)

    def test_a_gather_fetches_its_indices_first(self):
        body = "out[i] = " + " + ".join(f"u[u[i + {k * 64}] & 4095]" for k in range(6)) + ";"
        for target in TARGETS:
            self.assertEqual(self.code(body, target).split("vmcnt")[0].count("global_load"), 6)

    def test_far_offsets_share_their_bases(self):
        body = "".join(f"out[i + {k * 500}] = u[i + {k * 500}];" for k in range(16))
        for target in TARGETS:
            self.assertEqual(self.code(body, target).count("s_addc_u32"), 8)


class PressureTest(QualityTest):
    def test_values_are_made_where_they_are_read(self):
        steps = range(1, 120)
        body = ("uint w0 = u[i], h = n;"
                + "".join(f"uint w{k} = rotate(w{k - 1}, 7u) ^ {k * 77};" for k in steps)
                + "".join(f"h = rotate(h, 5u) + w{k};" for k in steps) + "out[i] = h;")
        for target in TARGETS:
            self.code(body, target)
            vgprs = [self.stats("--target", target, *options, "k.cl")["k"]["vgprs"]
                     for options in ([], ["--disable-pass=machine-sink"])]
            self.assertLess(vgprs[0], 24)
            self.assertGreater(vgprs[1], 100)

    def test_a_load_stays_above_a_store(self):
        steps = range(110)
        body = ("".join(f"uint w{k} = u[i + {k * 64}];" for k in steps) + "uint h = n;"
                + "".join(f"u[i + {(109 - k) * 64}] = h = h * 3 + w{k};" for k in steps)
                + "out[i] = h;")
        for target in (*TARGETS, "xe-lp"):
            self.code(body, target)


if __name__ == "__main__":
    unittest.main()
