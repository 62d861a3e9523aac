"""Cycles with many entries, as a coroutine's switch makes, against the IR interpreter."""

import random

from harness import FAMILIES, CliTest

LAUNCH = ["--global", "40", "--arg", "p=random:40", "--print", "p"]


def tangle(seed, labels):
    """Each label has values of its own, which are alive only across a loop just after it."""
    choose = random.Random(seed).randrange
    text = "kernel void k(global uint *p) { uint x = p[get_global_id(0)], fuel = 60;"
    text += f"switch (x % {labels}) {{" + "".join(f"case {i}: goto l{i};" for i in range(labels))
    text += "}"
    for i in range(labels):
        text += (f"l{i}: {{ uint a = x * {2 * i + 3} + 1; ulong b = (ulong)x * a; bool c = x & 64;"
                 f"for (uint n = x & 3; n; n--) x = x * 5 + (x >> 7) + {i};"
                 f"x ^= c ? a : b >> 9; if (!fuel--) goto end;"
                 f"if (x & 16) goto l{choose(labels)}; if (x & 32) goto l{choose(labels)}; }}")
    return text + "end: p[get_global_id(0)] = x; }"


class Tangles(CliTest):
    def test_results(self):
        for seed in range(4):
            self.write("k.cl", tangle(seed, 8 + 6 * seed))
            expected = self.cruller("run", "--interpret", "-O0", "k.cl", *LAUNCH).stdout
            for target in FAMILIES:
                with self.subTest(seed=seed, target=target):
                    ran = self.cruller("run", "--verify", "--target", target, "k.cl", *LAUNCH)
                    self.assertEqual(ran.stdout, expected)

    def test_a_value_is_not_kept_for_the_labels_that_never_read_it(self):
        self.assertEqual(self.stats(self.write("k.cl", tangle(1, 60)))["k"]["spilled_vgprs"], 0)

    def test_labels_that_are_yet_to_come_share_their_variables(self):
        labels, choose = 120, random.Random(5).randrange
        steps = "".join(f"l{i}: v = v.s12345670 * 3 + (uint8){i}; big ^= v.s0; odd = !odd;"
                        f"if (v.s1 % 8 == odd) goto l{choose(i + 1, labels + 1)};"
                        for i in range(labels))
        self.write("k.cl", "kernel void k(global uint *p) { p += get_global_id(0); ulong big = *p;"
                   f"uint8 v = *p * (uint8)(1, 2, 3, 4, 5, 6, 7, 8); bool odd = *p & 1; {steps}"
                   f"l{labels}: *p = v.s0 + v.s3 + (big >> 5) + odd; }}")
        expected = self.cruller("run", "--interpret", "-O0", "k.cl", *LAUNCH).stdout
        for target in FAMILIES:
            ran = self.cruller("run", "--verify", "--target", target, "k.cl", *LAUNCH)
            self.assertEqual(ran.stdout, expected)
        self.assertLess(self.stats("k.cl")["k"]["vgprs"], 64)
