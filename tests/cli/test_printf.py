"""printf in machine code: what it prints, and that AMD's records are laid out as clang's are."""

import re

from harness import VARIANTS, CliTest, execute

EVERY_TYPE = r"""
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(char2 a, char3 b, uchar4 c, short2 d, short3 e, half2 f, float3 g, long2 h, double i)
{
    printf("%v2hhd %v3hhd %v4hhu %v2hd %v3hd: %.1v2hf %.1v3hlf %v2ld %g %s|%s|%c %%\n",
           a, b, c, d, e, f, g, h, i, "four", "a", 'x');
}"""
VALUES = ["-1,2", "-3,4,-5", "255,1,2,3", "-6,7", "8,-9,10", "0.5,-1.5", "1,2,3.5",
          "-5000000000,1", "1e100"]
PRINTED = ("-1,2 -3,4,-5 255,1,2,3 -6,7 8,-9,10: 0.5,-1.5 1.0,2.0,3.5 -5000000000,1 1e+100 "
           "four|a|x %\n")


class Printf(CliTest):
    def targets(self):
        return [line.split()[0] for line in self.cruller("targets").stdout.splitlines()]

    def test_every_type_as_clang_records_it(self):
        def formats(binary):
            notes = execute(["llvm-readelf-22", "--notes", binary]).stdout
            return re.search(r"amdhsa.printf:\s*- '?1:(\S+) ", notes)[1]

        arguments = [f"--arg={position}={value}" for position, value in enumerate(VALUES)]
        source = self.write("k.cl", EVERY_TYPE)
        for options in VARIANTS.values():
            self.assertEqual(self.cruller("run", source, "--global=1", *options, *arguments).stdout,
                             PRINTED)
        theirs = self.clang(source, "-c")
        self.assertEqual(formats(self.compile(source)), formats(theirs))

    def test_in_divergent_loops(self):
        source = self.write("k.cl", r"""
            kernel void k(void)
            {
                int id = get_global_id(0);
                for (int i = 0; i < id % 4; i++)
                    if (id == 6 ? printf("six\n") : printf("%d.%d\n", id, i))
                        break;
            }""")
        expected = sorted("six" if item == 6 else f"{item}.{i}"
                          for item in range(200) for i in range(item % 4))
        for target in self.targets():
            printed = self.cruller("run", "--verify", "--target", target, source, "--global=200",
                                   "--local=50").stdout
            self.assertEqual(sorted(printed.split()), expected, target)

    def test_a_full_buffer_keeps_whole_records_and_fails_the_rest(self):
        source = self.write("k.cl", r"""
            kernel void k(global int *failures)
            {
                atomic_sub(failures, printf("%v16lu\n", (ulong16)7));
            }""")
        for target in self.targets():
            *lines, failures = self.cruller("run", "--target", target, source, "--global=32768",
                                            "--arg=0=zeros:1", "--print=0").stdout.split()
            self.assertEqual(set(lines), {",".join("7" * 16)}, target)
            self.assertEqual(len(lines) + int(failures), 32768, target)
            self.assertGreater(int(failures), 0, target)
