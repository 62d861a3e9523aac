"""hashcat's hash routines give the standard digests."""

import hashlib
from pathlib import Path

import numpy as np

from harness import CORPUS, CliTest
from launch import launch, random_integers

import corpus

SOURCE = Path(__file__).parent / "kernels" / "digests.cl"
# Every alignment of the padding, and both sides of each block's end. Each lane has its own.
LENGTHS = [*range(0, 20), *range(53, 67), *range(109, 131), 183, 184, 192, 239, 240, 255, 256, 300]
STRIDE = 384


class Digests(CliTest):
    def check(self, name, byte_order, word_size):
        messages = random_integers(np.uint8, (len(LENGTHS), STRIDE))
        for message, length in zip(messages, LENGTHS):
            message[length:] = 0  # the routines take whole blocks
        expected = [hashlib.new(name, message[:length].tobytes()).hexdigest()
                    for message, length in zip(messages, LENGTHS)]
        words = messages.view(f"{byte_order}u4").astype(np.uint32)
        room = np.zeros((len(LENGTHS), len(expected[0]) // 2 // word_size), f"u{word_size}")

        def check_binary(binary):
            digests = launch(self, binary, "digest", len(LENGTHS), len(LENGTHS), words,
                             STRIDE // 4, np.array(LENGTHS, np.int32), room)[3]
            in_order = digests.astype(f"{byte_order}u{word_size}")
            self.assertEqual([digest.tobytes().hex() for digest in in_order], expected)

        options = [*corpus.hashcat_options(CORPUS), f"-DNAME={name}", f"-DWORD=u{word_size * 8}"]
        self.for_each_build(SOURCE, options, check_binary)

    def test_md5(self):
        self.check("md5", "<", 4)

    def test_sha1(self):
        self.check("sha1", ">", 4)

    def test_sha256(self):
        self.check("sha256", ">", 4)

    def test_sha512(self):
        self.check("sha512", ">", 8)
