"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import json
import os
import select
import shutil
import subprocess
import tempfile
import time

from harness import TIMEOUT

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]


class Browser:
    """One tab. `problems` gathers its exceptions and console messages, `requests` what it loads."""

    def __init__(self, width=1500, height=900):
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            raise AssertionError("chromium is missing; 'make test' installs it")
        self.profile = tempfile.TemporaryDirectory(prefix="cruller-browser-",
                                                   ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # without which it won't start as root
        # The browser wants the pipes as descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags,
             "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.pending, self.serial, self.session = b"", 0, {}
        self.problems, self.requests = [], []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def close(self):
        self.process.stdin.close()  # on which it exits
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.pending:
            is_ready = select.select([self.process.stdout], [], [], TIMEOUT)[0]
            more = self.process.stdout.read(1 << 20) if is_ready else b""
            if not more:
                raise AssertionError("chromium does not answer")
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(message["params"])
        if method == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def call(self, method, **params):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.serial:
            pass
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise AssertionError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def open(self, path):
        self.problems, self.requests = [], []
        self.call("Page.navigate", url=path.as_uri())
        deadline = time.monotonic() + TIMEOUT
        while self.evaluate("location.href + document.readyState") != path.as_uri() + "complete":
            if time.monotonic() > deadline:
                raise AssertionError(f"{path} does not load")
            time.sleep(0.02)
        self.settle()

    def settle(self):
        """Waits until scrolling has had its effects."""
        self.evaluate("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def point_at(self, selector, containing=""):
        """Moves the mouse to the first such element that has this text."""
        found = (f"[...document.querySelectorAll({json.dumps(selector)})]"
                 f".find(e => e.textContent.includes({json.dumps(containing)}))")
        self.evaluate(found + ".scrollIntoView({block: 'nearest'})")
        self.settle()
        box = self.evaluate(found + ".getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + min(box["width"] / 2, 200), "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        self.settle()
        return place

    def click(self, selector, containing=""):
        place = self.point_at(selector, containing)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      buttons=int(kind == "mousePressed"), **place)
        self.settle()

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key)
        self.settle()
