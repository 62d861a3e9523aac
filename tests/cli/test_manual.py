"""The help, the man page, the completion and the docs say what the command does."""

import os
import re

from harness import CRULLER, ROOT, CliTest, execute

MAN_PAGE = ROOT / "packaging" / "cruller.1"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTION = r"--?[A-Za-z][-A-Za-z0-9]*"
# Taken for the sake of other compilers' users, and so left out of the help and the completion.
UNADVERTISED = set("""-c -h -O -O1 -O2 -O3 -Os -Wall -Wextra -cl-kernel-arg-info -cl-no-subgroup-ifp
    -cl-strict-aliasing -cl-uniform-work-group-size""".split())
COMPLETE = """source "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _cruller "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """


def options_in_source():
    sources = [*(ROOT / "src" / "cli").glob("*.c"), ROOT / "src" / "compiler" / "settings.c"]
    return {option for path in sources for option in re.findall(f'"({OPTION})"', path.read_text())}


def subcommands():
    return re.findall(r'\{"(\w+)", \w+_command\}', (ROOT / "src" / "cli" / "main.c").read_text())


class Options(CliTest):
    def taken_by(self, *subcommand):
        def is_taken(option):
            result = self.cruller(*subcommand, option, status=None)
            return not re.search("unknown option|takes no arguments", result.stderr)

        return set(filter(is_taken, options_in_source()))

    def complete(self, *words):
        return set(execute(["bash", "-c", COMPLETE, "-", ROOT / "packaging" / "completion.bash",
                            CRULLER, *words], cwd=self.folder).stdout.split())

    def test_help_and_completion_offer_what_each_subcommand_takes(self):
        self.assertEqual(self.complete(""), set(subcommands()))
        for subcommand in ([], *([name] for name in subcommands())):
            with self.subTest(subcommand):
                # -mcpu is another spelling of --target.
                offered, taken = self.complete(*subcommand, "-"), self.taken_by(*subcommand)
                self.assertEqual(offered - {"-mcpu"}, taken - UNADVERTISED - {"-mcpu"})

    def test_values_are_completed(self):
        self.assertEqual(self.complete("--target", "gfx9"), {"gfx900", "gfx906"})
        self.assertEqual(self.complete("--emit", "=", "li"), {"liveness"})
        self.assertEqual(self.complete("stats", "--color", "="), {"never", "always", "auto"})
        self.assertIn("clinfo", self.complete("exec", "--", "clin"))
        self.assertEqual(self.complete("run", "k"), set())

    def test_the_man_page_has_every_option_and_no_other(self):
        result = execute(["groff", "-man", "-ww", "-z", MAN_PAGE])
        self.assertEqual(result.stderr, "")
        text = MAN_PAGE.read_text().replace("\\-", "-")
        general, *sections = re.split(r"^\.SS cruller (\w+)", text, flags=re.M)
        self.assertEqual(sorted(sections[::2]), sorted(subcommands()))

        def listed(section):
            return set(re.findall(f" ({OPTION})", " ".join(re.findall(r"^\.B .*", section, re.M))))

        self.assertEqual(listed(general), self.taken_by())
        for name, section in zip(sections[::2], sections[1::2]):
            with self.subTest(name):
                taken = self.taken_by(name)
                self.assertEqual(listed(section), taken - listed(general) | listed(section) & taken)


class Pages(CliTest):
    def blocks(self, language):
        found = [(page, block) for page in PAGES for block in
                 re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)]
        self.assertTrue(found)
        return found

    def test_console_examples(self):
        """A block is one shell session. Where it shows a command's output, that is all of it."""
        for name in ("examples", "tests"):
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "build").symlink_to(CRULLER.parent)
        environment = {**os.environ, "PATH": f"{CRULLER.parent}:{os.environ['PATH']}"}
        for page, block in self.blocks("console"):
            steps = re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", block, re.M)
            script = "".join(f"{command}printf '\\f'\n" for command, _ in steps)
            with self.subTest(page=page.name, script=script):
                output = execute(["bash", "-e", "-c", "exec 2>&1\n" + script], None,
                                 cwd=self.folder, env=environment).stdout.split("\f")
                self.assertEqual(len(output), len(steps) + 1, output[-1])
                for (_, shown), printed in zip(steps, output):
                    self.assertEqual(printed, shown or printed)

    def test_whole_programs(self):
        for _, block in self.blocks("llvm") + self.blocks("ir"):
            self.cruller("--verify", "-", stdin=block)
        (_, host), = (found for found in self.blocks("c") if found[0].name == "library.md")
        execute(["cc", self.write("host.c", host), f"-I{ROOT}/include",
                 CRULLER.parent / "libcruller.a", "-lm", "-pthread"], cwd=self.folder)
        self.assertRegex(execute([self.folder / "a.out"]).stdout, r"^\d+ bytes, \d VGPRs\n$")

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([-\w./]*)(?:#([-\w]+))?\)",
                                           page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^-\w ]", "", heading).lower()
                                               .replace(" ", "-") for heading in headings])
