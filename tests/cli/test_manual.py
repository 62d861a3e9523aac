"""The help, the man page, the completion and the docs say what the command does."""

import re

from harness import CRULLER, ROOT, CliTest, execute

MAN_PAGE = ROOT / "packaging" / "cruller.1"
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
