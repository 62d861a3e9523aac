"""PoCL as a peer. It is slow, so one process serves many kernels and its answers are kept."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from .launch import launch_of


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
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True,
                cwd=self.temporary)  # a failing compiler leaves files

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def next_failure(self):
        """Waits for the process's next step, and says why it failed, if it did."""
        if self.process.stdout.readline():
            return None
        status = self.process.wait()
        self.stop()
        if status == -signal.SIGPROF:
            return "no end"
        return (self.temporary / "pocl.log").read_text(errors="replace").strip() or "crash"

    def ask(self, kernels):
        """Leaves an output or an error beside each."""
        if not self.process:
            self.start()
        print(*kernels, sep="\t", file=self.process.stdin, flush=True)
        build_failure = self.next_failure()
        if build_failure and len(kernels) > 1:
            for kernel in kernels:
                self.ask([kernel])
            return
        for done, kernel in enumerate(kernels, 1):
            if failure := build_failure or self.next_failure():
                kernel.with_suffix(".error").write_text(failure)
                if kernels[done:]:
                    self.ask(kernels[done:])
                return

    def file_of(self, source, ending):
        name = hashlib.sha256(" ".join([source, *self.options]).encode()).hexdigest()[:20]
        return self.answers.resolve() / (name + ending)

    def prepare(self, sources):
        """Gets the answers that aren't kept yet."""
        by_options = {}
        self.answers.mkdir(parents=True, exist_ok=True)
        for source in sources:
            if not any(self.file_of(source, ending).exists() for ending in (".out", ".error")):
                kernel = self.file_of(source, ".cl")
                kernel.write_text(source)
                by_options.setdefault(launch_of(source).options, []).append(kernel)
        for kernels in by_options.values():
            self.ask(kernels)

    def run(self, source):
        """The output buffer's bytes, or else the reason as text."""
        self.prepare([source])
        output = self.file_of(source, ".out")
        return output.read_bytes() if output.exists() else output.with_suffix(".error").read_text()
