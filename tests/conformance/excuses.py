"""The tests that cannot pass, each with the reason.

They are run all the same. An excuse holds only if it covers every complaint in the output and
every subtest that fails, so the rest of such a test still has to be right.
"""

import re
from typing import NamedTuple

COMPLAINT = re.compile(r"(?<!CL )error(:| while loading)|: failed,|^Failed( \(|:)|^Error at"
                       r"|\(\) failed\.|^Command was: ocloc")


class Excuse(NamedTuple):
    tests: str  # these three are regular expressions
    subtests: str
    complaint: str
    reason: str


def stray(tests, subtests, kernels, reason):
    return Excuse(tests, subtests, rf"kernel '({kernels})' faulted .*: out-of-bounds ",
                  f"the test is out of bounds: {reason}")


EXCUSES = [
    Excuse(".*", "", "no SPIR-V was made", "clang-15 or llvm-spirv-15 can't translate it"),
    Excuse(".*", "", "double precision is not supported on", "needs doubles"),
    Excuse("builtin/atomic/atomic_int64_.*", "", "'atomic' on 64 bits is not supported on",
           "needs 64-bit atomics"),
    Excuse(".*", "", "capability (Image|LiteralSampler).* not supported", "needs images"),
    Excuse(".*", "", "no LLVM IR was made", "clang can't translate it"),
    Excuse("image-.*|sampler", "", r"\.ll:.*([Ii]mage|sampler).* not supported", "needs images"),
    Excuse("cl-api-set-kernel-arg", "", "(image|sampler).* not supported", "needs images"),
    Excuse("amdgcn-callee-saved-registers|call-clobbers-amdgcn", "", "only for amdgcn",
           "needs inline assembly"),
    Excuse("call-clobbers-amdgcn", "callee saved sgpr|Conditional call.*", "^Error at int",
           "the test is wrong: its assembly counts on registers that clang's calls no longer save"),
    Excuse("cl-interop-egl_khr_cl_event2", "", "libwaffle",
           "needs an extension that is not reported"),
    Excuse("include-directories", "", "'include_test.h' file not found",
           "needs a file that the package lacks"),

    Excuse("cl-api-get-command-queue-info", "", r"\bCL_QUEUE_SIZE\b",
           "the test is wrong: CL_QUEUE_SIZE of a host queue is specified to be an error"),
    Excuse("cl-api-get-device-info", "",
           "should contains 'OpenCL (C )?1.1'|CL_DEVICE_DOUBLE_FP_CONFIG.* Got 0$",
           "the test is wrong: it wants an OpenCL 3.0 device to report version 1.1, and doubles"),
    Excuse("cl-custom-use-sub-buffer-in-kernel", "", r"clCreateSubBuffer\(\) failed",
           "the test is wrong: an origin of 100 is specified to be refused as misaligned"),

    stray("bswap", ".*", "v_bswap_v2u16", "more work-items than elements"),
    stray("clz-optimizations", ".*", "v_(clz|firstbit)_u16", "more work-items than elements"),
    stray("constant-load", ".*", "constant_load_global_store_1", "8 bytes to a buffer of 4"),
    stray("pyrit-wpa-psk", ".*", "opencl_pmk_kernel", "40 bytes to a buffer of 32"),
    stray("builtin/atomic/atomic_int64_cmpxchg-local", ".*", "simple_u?long",
          "it uses more local memory than it asks for"),
    stray("vload/vload(_half)?-[a-z]+-local", ".*", "vload(_half)?3_local_offset",
          "it copies 8 elements from a buffer of 7"),
]


# Only for what ocloc compiled. Our own code has to pass these.
IGC_EXCUSES = [
    Excuse("amdgcn-callee-saved-registers|call-clobbers-amdgcn", "", "ocloc",
           "needs inline assembly"),
    Excuse(".*-(f64|double).*", "", "ocloc .* -device tgllp", "needs doubles"),
    Excuse("calls-struct", "small struct in regs", "^Error at int",
           "needs noinline calls, where IGC misaligns a private structure"),
    Excuse("global-offset", "3d, input dependent", r"^Error at int\[4\]",
           "IGC's get_global_offset(3) reads past its array"),
    Excuse("amdgcn-f16-inline-immediates", "add integer 64", r"^Error at short\[0\]",
           "the test is wrong: it expects a denormal with -cl-denorms-are-zero"),
]


def excuse_for(name, failed_subtests, output, from_igc=False):
    complaints = [line for line in output.splitlines() if COMPLAINT.search(line)]
    for excuse in EXCUSES + IGC_EXCUSES * from_igc:
        if (re.fullmatch(excuse.tests, name) and complaints
                and all(re.search(excuse.complaint, line) for line in complaints)
                and all(re.fullmatch(excuse.subtests, subtest) for subtest in failed_subtests)):
            return excuse.reason
    return None
