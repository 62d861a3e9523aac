"""Runs a random kernel on PoCL, through the OpenCL loader, as a process that may crash alone.

    python3 -m fuzz.opencl KERNEL.cl OUTPUT [BUILD-OPTION]...
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from .launch import SETTINGS_BYTES, input_bytes, launch_of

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


def run(source, options):
    cl, launch = OpenCL(), launch_of(source)
    device = cl.pocl_device()
    context = cl.create("clCreateContext", None, 1, byref(device), None, None)
    queue = cl.create("clCreateCommandQueue", context, device, c_uint64(0))
    program = cl.create("clCreateProgramWithSource", context, 1, byref(c_char_p(source.encode())),
                        None)
    if cl.library.clBuildProgram(program, 0, None, " ".join(options).encode(), None, None):
        sys.exit(cl.text("clGetProgramBuildInfo", program, device, CL_PROGRAM_BUILD_LOG))
    kernel = cl.create("clCreateKernel", program, b"test")
    output = ctypes.create_string_buffer(launch.output_words * 4)
    buffers = [cl.create("clCreateBuffer", context, c_uint64(CL_MEM_COPY_HOST_PTR),
                         c_size_t(len(contents)), contents) for contents in (input_bytes(), output)]
    settings = ctypes.create_string_buffer(SETTINGS_BYTES, len(SETTINGS_BYTES))
    for index, value in enumerate([*buffers, c_uint(launch.argument), settings]):
        cl.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
    cl.call("clSetKernelArg", kernel, 4, c_size_t(launch.local_words * 4), None)
    sizes = [(c_size_t * 3)(*size) for size in (launch.global_size, launch.local_size)]
    cl.call("clEnqueueNDRangeKernel", queue, kernel, 3, None, *sizes, 0, None, None)
    cl.call("clEnqueueReadBuffer", queue, buffers[1], 1, c_size_t(0), c_size_t(len(output)), output,
            0, None, None)
    return output.raw


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(run(Path(sys.argv[1]).read_text(), sys.argv[3:]))
