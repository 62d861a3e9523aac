"""A program large enough to be lowered on several threads comes out as it does on one."""

from harness import CliTest

KERNELS = 24


def filler(index):
    return "".join(f"x = (x ^ x >> {step % 7 + 1}) * {index + 2 * step + 3};"
                   for step in range(250))


def part(index, extra=""):
    """Names old and new functions, globals, strings and builtins, in orders that differ."""
    names = [f"x += own{index}(x) + own{index // 2}(x);", f"x += table{index}[x & 1];",
             f"x += *pointer{index // 3};", f"x += \"text {index}\"[x & 3];",
             f"x += {('sin', 'exp', 'tan', 'log', 'erf')[index % 5]}((float)x);",
             f"printf(\"%u of {index}\\n\", x);", "shared[x & 7] = x; x += shared[1];",
             "k0(out + 1);" if index == 5 else ""]
    turn = index % len(names)
    local = "local uint shared[8];" if index else "uint shared[8] = {0};"
    return (f"constant uint table{index}[] = {{{index}, 1}};\n"
            f"constant uint *constant pointer{index} = &table{index // 2}[1];\n"
            f"__attribute__((overloadable)) uint own{index}(uint x) "
            f"{{ {filler(index)} return x + table{index}[x & 1]; }}\n"
            f"kernel void k{index}(global uint *out) {{ {local} uint x = *out; {filler(index)}\n"
            f"{' '.join(names[turn:] + names[:turn])} {extra} *out = x; }}\n")


class ThreadTest(CliTest):
    def outputs(self, text, *options, status=0):
        source = self.write("many.cl", text)
        return [self.cruller(f"-j{threads}", *options, source, "-o", "-", status=status, text=False)
                for threads in (1, 4)]

    def test_the_ir_and_the_binary_are_the_same(self):
        text = "".join(map(part, range(KERNELS)))
        for options in (["--emit=unoptimised-ir"], ["--verify"]):
            one, several = self.outputs(text, *options)
            self.assertTrue(one.stdout and one.stdout == several.stdout, options)

    def test_the_first_error_is_reported(self):
        text = "".join(f"void absent{index}(void);" + part(index, f"absent{index}();" * (index > 9))
                       for index in range(KERNELS))
        one, several = self.outputs(text, status=1)
        self.assertIn(b"'absent10' is declared but never defined", one.stderr)
        self.assertEqual(one.stderr, several.stderr)
