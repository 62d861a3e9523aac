"""Long chains of early exits and else-ifs: right, and with no lane mask kept for each link."""

from harness import CliTest, FAMILIES, is_intel

LINKS = 150
ITEMS = 192

# What surrounds the links, and one link.
CHAINS = {
    "return": ("{links}", "x = x * 3 + {n}; *out = x + kept; if (id == {n}) return;"),
    "else if": ("{links} *out = 7;", "if (id == {n}) {{ *out = x + kept + {n}; }} else"),
    "break and continue": (
        "for (uint i = 0; i < trips; i++) {{ {links} }} *out += x;",
        "x = x * 3 + {n}; *out = x + kept; if (id == {n} + i) {leave};"),
    "loops between": (
        "{links}",
        "for (uint i = 0; i < id % 3; i++) x = x * 3 + {n}; *out = x + kept;"
        "if (id == {n}) return;"),
}


def source(name):
    frame, link = CHAINS[name]
    links = [link.format(n=n, leave="break" if n % 2 else "continue") for n in range(LINKS)]
    if name != "else if":  # a value from one link that all the later ones read
        links.insert(10, "kept = x >> 3;")
    return ("kernel void k(global volatile uint *out, uint trips) {"
            "uint id = get_global_id(0), x = id, kept = 1; out += id;"
            + frame.format(links="\n".join(links)) + "}")


def expected(name, item):
    if name == "else if":
        return 2 * item + 1 if item < LINKS else 7
    in_loop = name == "break and continue"
    x, kept, out = item, 1, 0
    for trip in range(2 if in_loop else 1):
        for n in range(LINKS):
            kept = x >> 3 if n == 10 else kept
            for _ in range(item % 3 if name == "loops between" else 1):
                x = (x * 3 + n) % 2**32
            out = x + kept
            if item == n + trip:
                break
        if item == n + trip and n % 2:
            break
    return (out + x * in_loop) % 2**32


class ChainTest(CliTest):
    def test_chains(self):
        for name in CHAINS:
            for target in FAMILIES:
                with self.subTest(chain=name, target=target):
                    binary = self.compile(self.write("chain.cl", source(name)), "--target", target)
                    run = self.cruller("run", binary, "--global", ITEMS, "--local", 64, "--arg",
                                       f"0=zeros:{ITEMS}", "--arg", "1=2", "--print", 0)
                    self.assertEqual([int(word) % 2**32 for word in run.stdout.split()],
                                     [expected(name, item) for item in range(ITEMS)])
                    if not is_intel(target):
                        self.assertLess(self.stats(binary)["k"]["spilled_sgprs"], LINKS // 10)
