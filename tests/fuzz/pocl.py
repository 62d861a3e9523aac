"""PoCL as a peer. It is slow, so one process serves many kernels and its answers are kept."""

import hashlib
import os
import select
import subprocess
import sys
from pathlib import Path

TIMEOUT = 20


class Pocl:
    def __init__(self, options, answers, temporary):
        self.options, self.answers, self.temporary = options, answers, temporary
        self.process = None

    def start(self):
        # With its default method, which vectorises, PoCL 3.1 gets some kernels with barriers wrong.
        environment = dict(os.environ, PYTHONPATH=str(Path(__file__).resolve().parents[1]),
                           POCL_CACHE_DIR=str(self.temporary), POCL_KERNEL_CACHE="0",
                           POCL_WORK_GROUP_METHOD="loops", POCL_DEVICES="basic",
                           OCL_ICD_VENDORS="pocl.icd")
        with open(self.temporary / "pocl.log", "w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-B", "-m", "fuzz.opencl", "-w", *self.options], env=environment,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def ask(self, kernel):
        """Why there is no output, or None."""
        if not self.process:
            self.start()
        print(kernel, file=self.process.stdin, flush=True)
        has_answered = select.select([self.process.stdout], [], [], TIMEOUT)[0]
        if has_answered and self.process.stdout.readline():
            return None
        self.stop()
        if not has_answered:
            return "no end"
        return (self.temporary / "pocl.log").read_text(errors="replace").strip() or "crash"

    def run(self, source):
        """The output buffer's bytes, or else the reason as text."""
        name = hashlib.sha256(" ".join([source, *self.options]).encode()).hexdigest()[:20]
        kernel, output, error = (self.answers / (name + end) for end in (".cl", ".out", ".error"))
        if not output.exists() and not error.exists():
            self.answers.mkdir(parents=True, exist_ok=True)
            kernel.write_text(source)
            reason = self.ask(kernel.resolve())
            if reason:
                error.write_text(reason)
        return output.read_bytes() if output.exists() else error.read_text()
