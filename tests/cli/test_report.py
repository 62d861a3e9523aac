"""The HTML report, in a real browser."""

from browser import Browser
from harness import CliTest

SOURCE = """\
// </script><script>window.escaped = 1</script> <!-- <img src=x onerror="window.escaped = 1">
kernel void first(global int *out, int n)
{
    int me = get_global_id(0);
    int product = out[me] * n;
    if (product > 7)
        out[me + 64] = product ^ 1234;
}
kernel void second(global int *out) { out[0] = 4321; } /* data */ /* report.js */ // \xe9
"""
NAME = "<img src=x onerror=window.escaped=1>.cl"


class Report(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, *arguments):
        self.cruller("report", *arguments, "-o", "k.html")
        self.page.open(self.folder / "k.html")

    def tearDown(self):
        self.assertEqual(self.page.problems, [])
        self.assertEqual(self.page.requests, [(self.folder / "k.html").as_uri()])

    def chosen(self, pane):
        return "".join(self.page.texts(f"#{pane} .chosen"))

    def test_sources_and_names_stay_text(self):
        self.open(self.write(NAME, SOURCE.encode("latin-1")))
        self.assertEqual(self.page.texts("#source .text"), SOURCE.split("\n"))
        self.assertEqual(self.page.texts("#file option"), [NAME])
        self.assertEqual(self.page.evaluate("[window.escaped, document.images.length]"), [None, 0])

    def test_source_and_assembly_are_linked(self):
        page = self.page
        self.open(self.write("k.cl", SOURCE))
        page.point_at("#source .row", "1234")
        self.assertIn("0x4d2", "".join(page.texts("#assembly .hovered")))
        page.point_at("#assembly .row", "v_mul_lo")
        self.assertIn("int product", page.texts("#source .hovered")[0])
        page.click("#source .row", "int product")
        self.assertIn("v_mul_lo", "".join(page.texts("#assembly .linked")))
        page.click("#assembly .row", "0x4d2")
        self.assertIn("product ^ 1234", self.chosen("source"))
        self.assertIn("product", page.texts("#ranges .name"))
        page.press("ArrowDown")
        self.assertNotIn("0x4d2", self.chosen("assembly"))
        page.click("#assembly .row", "0x4d2")
        page.click("#ranges .range", "product")
        self.assertIn("v_mul_lo", self.chosen("assembly"))

    def test_findings_graph_kernels_and_themes(self):
        page = self.page
        self.open(self.write("k.cl", SOURCE))
        page.click("#findings .divergence .place")
        self.assertIn("if (product > 7)", self.chosen("source"))
        self.assertEqual(len(page.texts("#cfg path.divergent")), 2)
        page.click("#cfg g", "B2")
        self.assertIn("B2", self.chosen("cfg"))
        background = "getComputedStyle(document.body).backgroundColor"
        before = page.evaluate(background)
        page.click("#theme")
        self.assertNotEqual(page.evaluate(background), before)
        page.evaluate("{const list = document.getElementById('kernel'); list.selectedIndex = 1;"
                      "list.dispatchEvent(new Event('change'))}")
        self.assertIn("0x10e1", "".join(page.texts("#assembly .row")))
        self.assertEqual(page.texts("#cfg path.divergent"), [])

    def test_other_targets_and_compilers(self):
        self.write("k.cl", SOURCE)
        self.open("k.cl", "--target=xe-lp")
        self.assertIn("SIMD32", self.page.texts("#findings .width")[0])
        self.open(self.clang("k.cl"))
        self.assertIn("no line table", self.page.texts("#source")[0])
        binary = self.clang("k.cl", "-g")
        self.open(binary)
        self.assertNotIn("product", (self.folder / "k.html").read_text())
        self.open(binary, "--source", "k.cl")
        self.page.click("#assembly .row", "0x4d2")
        self.assertIn("product ^ 1234", self.chosen("source"))

    def test_fifty_thousand_instructions_make_few_elements(self):
        steps = "".join(
            f"    a = (a ^ b) * {2 * i + 101}; b = (b >> 3) ^ a;\n" for i in range(14000))
        self.write("k.cl",
                   "kernel void k(global uint *x)\n{\n    uint a = x[get_global_id(0)], b = 1;\n"
                   + steps + "    x[0] = a + b;\n}\n")
        self.assertGreater(self.stats("k.cl")["k"]["instructions"], 50000)
        self.open("k.cl")
        self.page.click("#chart")
        self.assertGreater(int(self.page.texts("#source .chosen .number")[0]), 1000)
        self.page.evaluate("document.getElementById('assembly').scrollTop = 1e9")
        self.page.settle()
        self.assertIn("s_endpgm", self.page.texts("#assembly .row")[-1])
        self.assertLess(self.page.evaluate("document.querySelectorAll('*').length"), 2000)
