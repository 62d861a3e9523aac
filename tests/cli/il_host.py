"""A host program for test_spirv.py. Prints some statuses, then what the module's kernel wrote."""

import sys
from ctypes import CDLL, byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

ALL_DEVICES, READ_WRITE = c_uint64(0xffffffff), c_uint64(1)
opencl = CDLL("libOpenCL.so.1")
status = c_int()


def create(name, *arguments):
    function = getattr(opencl, "clCreate" + name)
    function.restype = c_void_p
    return c_void_p(function(*arguments, byref(status)))


platform, device, result = c_void_p(), c_void_p(), c_int()
opencl.clGetPlatformIDs(1, byref(platform), None)
opencl.clGetDeviceIDs(platform, ALL_DEVICES, 1, byref(device), None)
context = create("Context", None, 1, byref(device), None, None)
create("ProgramWithIL", context, b"kernel", c_size_t(6))
print(status.value)
module = Path(sys.argv[1]).read_bytes()
program = create("ProgramWithIL", context, module, c_size_t(len(module)))
for number, size in [(8, 4), (7, 2), (7, 4)]:
    print(opencl.clSetProgramSpecializationConstant(program, number, c_size_t(size),
                                                    byref(c_int(1234))))
opencl.clBuildProgram(program, 0, None, None, None, None)
kernel = create("Kernel", program, b"k")
buffer = create("Buffer", context, READ_WRITE, c_size_t(4), None)
queue = create("CommandQueueWithProperties", context, device, None)
opencl.clSetKernelArg(kernel, 0, c_size_t(8), byref(buffer))
opencl.clEnqueueTask(queue, kernel, 0, None, None)
opencl.clEnqueueReadBuffer(queue, buffer, 1, c_size_t(0), c_size_t(4), byref(result), 0, None, None)
print(result.value)
