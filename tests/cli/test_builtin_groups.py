"""The builtins through which work-items find their place, share memory and talk to each other."""

import numpy as np

from harness import CliTest

ENGINES = {"interpreter": ["--interpret", "-O0"], "simulator": []}
SUBGROUP = 32


class GroupTest(CliTest):
    def results(self, source, launch, **buffers):
        """Runs the kernel on each engine, and yields what the buffers then hold."""
        self.write("test.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source)
        arguments = []
        for name, values in buffers.items():
            self.write(f"{name}.bin", values.tobytes())
            arguments += ["--arg", f"{name}=@{name}.bin", "--save", f"{name}={name}.out"]
        for options in ENGINES.values():
            self.cruller("run", "test.cl", "--verify", "-cl-std=CL2.0", *options, *launch.split(),
                         *arguments)
            yield {name: np.fromfile(self.folder / f"{name}.out", values.dtype)
                   .reshape(values.shape) for name, values in buffers.items()}

    def test_work_item_functions(self):
        source = """kernel void test(global ulong *out, global const uint *dimensions) {
            out += get_global_linear_id() * 34;
            for (int i = 0; i < 4; i++) {
                uint d = dimensions[i];
                vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d),
                                 get_global_size(d), get_local_size(d), get_num_groups(d),
                                 get_global_offset(d), get_enqueued_local_size(d)), i, out);
            }
            out[32] = get_local_linear_id();
            out[33] = get_work_dim() * 100 + get_global_size(3) * 10 + get_global_id(2);
        }"""
        sizes, local = (6, 4, 10, 1), (3, 2, 5, 1)
        expected = []
        for z, y, x in np.ndindex(10, 4, 6):
            for at, size, step in zip((x, y, z, 0), sizes, local):
                expected += [at, at % step, at // step, size, step, size // step, 0, step]
            expected += [(z % 5 * 2 + y % 2) * 3 + x % 3, 310 + z]
        for got in self.results(source, "--global 6,4,10 --local 3,2,5",
                                out=np.zeros(240 * 34, "u8"), dimensions=np.arange(4, dtype="u4")):
            self.assertEqual(got["out"].tolist(), expected)

    def test_vector_loads_and_stores(self):
        source = """kernel void test(global short *out, global half *halves, constant short *in) {
            size_t i = get_global_id(0);
            vstore3(vload3(i, in + 1).zyx, i, out + 1);
            vstorea_half3(vload_half3(i, halves + 33) * 2, i, halves);
            vstore_half2(vloada_half3(i + 16, halves).xz, i, halves + 97);
        }"""
        halves = np.arange(128, dtype="f2")
        expected = halves.copy()
        expected[:32].reshape(8, 4)[:, :3] = 2 * halves[33:57].reshape(8, 3)
        expected[97:113] = halves[64:96:2]
        for got in self.results(source, "--global 8", out=np.zeros(26, "i2"), halves=halves,
                                **{"in": np.arange(25, dtype="i2")}):
            self.assertEqual(got["out"].tolist(),
                             [0, *np.arange(1, 25).reshape(8, 3)[:, ::-1].ravel(), 0])
            self.assertEqual(got["halves"].tolist(), expected.tolist())

    def test_atomics(self):
        source = """
        #define UPDATE(at) \\
            F(add)(at, x); F(sub)(at + 1, x); F(min)(at + 2, x); F(max)(at + 3, x); \\
            F(and)(at + 4, x | 6); F(or)(at + 5, x & ~9); F(xor)(at + 6, x); F(dec)(at + 7); \\
            old[0] = F(inc)(at + 8); old[1] = F(xchg)(at + 9, x); \\
            old[2] = F(cmpxchg)(at + 10, (T)5, x); old += 3;
        kernel void test(global T *cells, global T *old, global const T *values) {
            local T shared[11];
            size_t i = get_local_id(0);
            T x = values[i];
            old += 6 * i;
            if (i < 11)
                shared[i] = cells[11 + i];
            barrier(CLK_LOCAL_MEM_FENCE);
            UPDATE(cells)
            UPDATE((T *)shared)
            work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
            if (i < 11)
                cells[11 + i] = shared[i];
        }"""
        for name, code, prefix in (("int", "i4", "atomic"), ("uint", "u4", "atom"),
                                   ("long", "i8", "atom"), ("ulong", "u8", "atom")):
            x = np.frombuffer(np.random.default_rng(1).bytes(70 * int(code[1])), code)
            given = np.append(x, np.array(5, code))
            expected = [reduce.reduce(np.append(np.array(5, code), values), dtype=code)
                        for reduce, values in (
                            (np.add, x), (np.subtract, x), (np.minimum, x), (np.maximum, x),
                            (np.bitwise_and, x | 6), (np.bitwise_or, x & ~np.array(9, code)),
                            (np.bitwise_xor, x), (np.subtract, x * 0 + 1), (np.add, x * 0 + 1))]
            for got in self.results(f"#define T {name}\n#define F(op) {prefix}_##op" + source,
                                    "--global 70 --local 70", cells=np.full((2, 11), 5, code),
                                    old=np.zeros((70, 2, 3), code), values=x):
                for cells, old in zip(got["cells"], got["old"].transpose(1, 2, 0)):
                    self.assertEqual(list(cells[:9]), expected)
                    self.assertEqual(sorted(old[0]), list(range(5, 75)))
                    self.assertEqual(sorted([*old[1], cells[9]]), sorted(given))
                    self.assertEqual(list(x[old[2] == 5]), [cells[10]])

    def test_asynchronous_copies(self):
        source = """kernel void test(global float3 *out, global const float3 *data) {
            local float3 tile[50];
            size_t first = get_group_id(0) * 100;
            prefetch(data + first, 100);
            event_t event = async_work_group_copy(tile, data + first, 30, 0);
            event = async_work_group_strided_copy(tile + 30, data + first, 20, 5, event);
            wait_group_events(1, &event);
            event = async_work_group_strided_copy(out + first, tile, 50, 2, 0);
            async_work_group_copy(out, tile, 0, event);
            wait_group_events(1, &event);
        }"""
        data = np.arange(800, dtype="f4").reshape(2, 100, 4)
        expected = np.zeros_like(data)
        expected[:, ::2] = np.concatenate([data[:, :30], data[:, ::5]], 1)
        for got in self.results(source, "--global 14,6 --local 7,6", out=np.zeros_like(data),
                                data=data):
            self.assertEqual(got["out"][..., :3].tolist(), expected[..., :3].tolist())

    def check_subgroups(self, name, code, expressions):
        """Each expression's function gives its values from a subgroup's x and number."""
        stores = "".join(f"out[{row * 70} + i] = {text};\n" for row, text in enumerate(expressions))
        source = f"""kernel void test(global {name} *out, global const {name} *values) {{
            size_t i = get_local_linear_id();
            uint lane = get_sub_group_local_id(), size = get_sub_group_size();
            {name} x = values[i];
            local {name} tile[70];
            {stores}
        }}"""
        values = np.random.default_rng(1).integers(-60, 60, 70).astype(code)
        parts = np.split(values, [SUBGROUP, 2 * SUBGROUP])
        for got in self.results(source, "--global 10,7 --local 10,7", values=values,
                                out=np.zeros((len(expressions), 70), code)):
            for row, (text, function) in zip(got["out"], expressions.items()):
                expected = [np.resize(function(x, at), len(x)).astype(code)
                            for at, x in enumerate(parts)]
                self.assertEqual(row.tolist(), np.concatenate(expected).tolist(), f"{name} {text}")

    def test_subgroup_queries_barrier_and_votes(self):
        self.check_subgroups("int", "i4", {
            "lane": lambda x, at: np.arange(len(x)),
            "size": lambda x, at: len(x),
            "get_max_sub_group_size()": lambda x, at: SUBGROUP,
            "get_num_sub_groups()": lambda x, at: 3,
            "get_sub_group_id()": lambda x, at: at,
            "(tile[i] = x, sub_group_barrier(CLK_LOCAL_MEM_FENCE), tile[i ^ 1])":
                lambda x, at: x.reshape(-1, 2)[:, ::-1],
            "sub_group_any(i == 40)": lambda x, at: at == 1,
            "sub_group_all(i - 40)": lambda x, at: at != 1})

    def test_subgroup_shuffles(self):
        for name, code in ("char", "i1"), ("half", "f2"), ("uint", "u4"), ("double", "f8"):
            self.check_subgroups(name, code, {
                "sub_group_shuffle(x, size - 1 - lane)": lambda x, at: x[::-1],
                "sub_group_shuffle_xor(x, 1)": lambda x, at: x.reshape(-1, 2)[:, ::-1],
                "sub_group_shuffle_up(x, min(lane, 2u))": lambda x, at: [x[0], x[0], *x[:-2]],
                "sub_group_shuffle_down(x, lane < size - 1)": lambda x, at: [*x[1:], x[-1]]})

    def test_subgroup_scans(self):
        for name, code in (("int", "i4"), ("uint", "u4"), ("long", "i8"), ("ulong", "u8"),
                           ("half", "f2"), ("float", "f4"), ("double", "f8")):
            least, most = ((-np.inf, np.inf) if code[0] == "f"
                           else (np.iinfo(code).min, np.iinfo(code).max))
            expressions = {"sub_group_broadcast(x, 5)": lambda x, at: x[5]}
            for op, combine, identity in (("add", np.add, 0), ("min", np.minimum, most),
                                          ("max", np.maximum, least)):
                def scan(x, combine=combine, identity=np.array(identity, code)):
                    return combine.accumulate(np.append(identity, x), dtype=x.dtype)

                expressions[f"sub_group_reduce_{op}(x)"] = lambda x, at, f=scan: f(x)[-1]
                expressions[f"sub_group_scan_inclusive_{op}(x)"] = lambda x, at, f=scan: f(x)[1:]
                expressions[f"sub_group_scan_exclusive_{op}(x)"] = lambda x, at, f=scan: f(x)[:-1]
            self.check_subgroups(name, code, expressions)

    def test_unsupported_builtins_are_refused_by_name(self):
        self.write("test.cl", "kernel void test(global int *p) { *p = work_group_reduce_add(*p); }")
        error = self.cruller("test.cl", "-cl-std=CL2.0", "-fsyntax-only", status=1).stderr
        self.assertIn("test.cl:1:40: error:", error)
        self.assertIn("work-group collective functions", error)
