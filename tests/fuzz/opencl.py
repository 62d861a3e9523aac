"""Runs random kernels on PoCL, through the OpenCL loader, as a process that may crash alone.

    python3 -m fuzz.opencl [BUILD-OPTION]...

Each line of standard input names the files of some kernels with the same options. They are built as
one program, as half of a small build's time goes on PoCL's headers and library. Each one's output
goes beside it, ending in .out. An empty line is printed after the build and after each kernel.
"""

import ctypes
import os
import re
import signal
import struct
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from .launch import SETTINGS_BYTES, input_bytes, launch_of

MOST_PROCESSOR_SECONDS = 10
FILE_SCOPE_NAME = re.compile(r"\b(test|table|either|stir|churn|oversized|Record|Settings"
                             r"|function\d+|formula\d+)\b")

CL_PLATFORM_NAME = 0x0902
CL_DEVICE_TYPE_ALL = 0xffffffff
CL_MEM_COPY_HOST_PTR = 1 << 5
CL_PROGRAM_BUILD_LOG = 0x1183


class OpenCL:
    def __init__(self):
        self.library = ctypes.CDLL("libOpenCL.so.1")

    def call(self, name, *arguments):
        status = getattr(self.library, name)(*arguments)
        if status:
            sys.exit(f"{name} failed with {status}")

    def create(self, name, *arguments):
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status.value:
            sys.exit(f"{name} failed with {status.value}")
        return c_void_p(handle)

    def text(self, name, *arguments):
        buffer = ctypes.create_string_buffer(1 << 20)
        self.call(name, *arguments, c_size_t(len(buffer)), buffer, None)
        return buffer.value.decode(errors="replace")

    def pocl_device(self):
        platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
        self.call("clGetPlatformIDs", len(platforms), platforms, byref(count))
        for platform in map(c_void_p, platforms[:count.value]):
            if "Portable Computing" in self.text("clGetPlatformInfo", platform, CL_PLATFORM_NAME):
                self.call("clGetDeviceIDs", platform, c_uint64(CL_DEVICE_TYPE_ALL), 1,
                          byref(device), None)
                return device
        sys.exit("PoCL isn't installed; the package is pocl-opencl-icd")


def packed(t, components):
    code = {"signed": "bhiq", "unsigned": "BHIQ", "float": " efd"}[t.kind][t.bits.bit_length() - 4]
    components = components + [0] * (t.length == 3)
    return struct.pack(f"<{len(components)}{code}", *components)


class Device(OpenCL):
    def __init__(self):
        super().__init__()
        self.device = self.pocl_device()
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))
        self.input = self.buffer(input_bytes())

    def buffer(self, contents):
        return self.create("clCreateBuffer", self.context, c_uint64(CL_MEM_COPY_HOST_PTR),
                           c_size_t(len(contents)), contents)

    def build(self, source, options):
        program = self.create("clCreateProgramWithSource", self.context, 1,
                              byref(c_char_p(source.encode())), None)
        if self.library.clBuildProgram(program, 0, None, " ".join(options).encode(), None, None):
            sys.exit(self.text("clGetProgramBuildInfo", program, self.device, CL_PROGRAM_BUILD_LOG))
        return program

    def set_arguments(self, kernel, launch, output):
        values = [bytes(self.input), bytes(output), bytes(c_uint(launch.argument)), SETTINGS_BYTES,
                  None, *map(packed, launch.extras, launch.extra_values())]
        for index, value in enumerate(values):
            size = len(value) if value else launch.local_words * 4
            self.call("clSetKernelArg", kernel, index, c_size_t(size), value)

    def run(self, program, name, launch):
        kernel = self.create("clCreateKernel", program, name.encode())
        contents = ctypes.create_string_buffer(launch.output_words * 4)
        output = self.buffer(contents)
        self.set_arguments(kernel, launch, output)
        sizes = [(c_size_t * 3)(*size)
                 for size in (launch.global_offset, launch.global_size, launch.local_size)]
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, 3, *sizes, 0, None, None)
        self.call("clEnqueueReadBuffer", self.queue, output, 1, c_size_t(0),
                  c_size_t(len(contents)), contents, 0, None, None)
        self.call("clReleaseMemObject", output)
        self.call("clReleaseKernel", kernel)
        return contents.raw


def limit_time():
    """The timer's signal ends the process."""
    signal.setitimer(signal.ITIMER_PROF, MOST_PROCESSOR_SECONDS)


def run_together(device, paths, progress):
    sources = [path.read_text() for path in paths]
    joined = "".join(FILE_SCOPE_NAME.sub(rf"\1_{index}", source)
                     for index, source in enumerate(sources))
    limit_time()
    program = device.build(joined, [*launch_of(sources[0]).options, *sys.argv[1:]])
    print(file=progress, flush=True)
    for index, (path, source) in enumerate(zip(paths, sources)):
        limit_time()
        output = device.run(program, f"test_{index}", launch_of(source))
        path.with_suffix(".out").write_bytes(output)
        print(file=progress, flush=True)
    device.call("clReleaseProgram", program)


def main():
    # PoCL's compiler sometimes prints, and its lines must not pass for finished steps.
    progress = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    device = Device()
    for line in sys.stdin:
        run_together(device, [Path(name) for name in line.rstrip("\n").split("\t")], progress)


if __name__ == "__main__":
    main()
