"""The tests that cannot pass, each with the reason.

They are run all the same, and an excuse holds only for the failure that it describes.
"""

import re
from typing import NamedTuple


class Excuse(NamedTuple):
    tests: str  # these three are regular expressions
    subtests: str  # all that fail must match
    evidence: str  # must be in the output
    reason: str
    compiler: str = ""  # if it concerns only one


EXCUSES = [
    Excuse(".*", ".*", r"error: .*(image|sampler).* not supported", "needs images"),
    Excuse(".*", ".*", r"error: .*inline assembly", "needs inline assembly"),
]


def excuse_for(name, compiler, failed_subtests, output):
    for excuse in EXCUSES:
        if (re.fullmatch(excuse.tests, name) and excuse.compiler in ("", compiler)
                and re.search(excuse.evidence, output)
                and all(re.fullmatch(excuse.subtests, subtest) for subtest in failed_subtests)):
            return excuse.reason
    return None
