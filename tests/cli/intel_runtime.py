"""A host program: loads a zebin in Intel's OpenCL runtime, and enqueues each of its kernels.

Run it only through intel_checks.enqueue(), which makes the runtime write to a file. It leaves what
the runtime says of each kernel in report.json. Argument N, if a value, is filled with 0xA0 + N.
"""

import ctypes
import faulthandler
import json
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

DEVICE_TYPE_GPU = 4
PROGRAM_KERNEL_NAMES = 0x1168
KERNEL_NUM_ARGS, KERNEL_ATTRIBUTES = 0x1191, 0x1195
COMPILED_GROUP_SIZE, LOCAL_MEMORY = 0x11B1, 0x11B2
BUFFER_BYTES, LOCAL_BYTES, GROUP_SIZE = 4096, 64, 32

library = ctypes.CDLL("libOpenCL.so.1")


def call(name, *arguments):
    status = getattr(library, name)(*arguments)
    if status:
        sys.exit(f"{name} failed with {status}")


def create(name, *arguments):
    function, status = getattr(library, name), c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(status))
    if status.value:
        sys.exit(f"{name} failed with {status.value}")
    return c_void_p(handle)


def query(name, *arguments):
    size = c_size_t()
    call(name, *arguments, c_size_t(0), None, byref(size))
    answer = ctypes.create_string_buffer(size.value)
    call(name, *arguments, size, answer, None)
    return answer.raw


def text(answer):
    return answer.rstrip(b"\0").decode()


def number(answer):
    return int.from_bytes(answer, "little")


def set_argument(context, kernel, index, space, size):
    if space == "local":
        size, value = LOCAL_BYTES, None
    elif space == "private":
        value = bytes([0xA0 + index % 64]) * size
    else:
        size, value = 8, byref(create("clCreateBuffer", context, c_uint64(0),
                                      c_size_t(BUFFER_BYTES), None))
    call("clSetKernelArg", kernel, index, c_size_t(size), value)


def enqueue(context, device, queue, kernel, arguments):
    def about(key):
        return query("clGetKernelWorkGroupInfo", kernel, device, key)

    count = number(query("clGetKernelInfo", kernel, KERNEL_NUM_ARGS))
    assert count == len(arguments)
    for index, (space, size) in enumerate(arguments):
        set_argument(context, kernel, index, space, size)
    required = list(memoryview(about(COMPILED_GROUP_SIZE)).cast("Q"))
    group = (c_size_t * 3)(*(required if required[0] else [GROUP_SIZE, 1, 1]))
    call("clEnqueueNDRangeKernel", queue, kernel, 3, None, group, group, 0, None, None)
    call("clFinish", queue)
    return {"required_size": required, "local_bytes": number(about(LOCAL_MEMORY)),
            "attributes": text(query("clGetKernelInfo", kernel, KERNEL_ATTRIBUTES))}


def main(path, arguments):
    platform, device, binary = c_void_p(), c_void_p(), Path(path).read_bytes()
    call("clGetPlatformIDs", 1, byref(platform), None)
    call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPE_GPU), 1, byref(device), None)
    context = create("clCreateContext", None, 1, byref(device), None, None)
    queue = create("clCreateCommandQueue", context, device, c_uint64(0))
    program = create("clCreateProgramWithBinary", context, 1, byref(device),
                     byref(c_size_t(len(binary))), byref(c_char_p(binary)), None)
    call("clBuildProgram", program, 1, byref(device), b"", None, None)
    report = {}
    for name in text(query("clGetProgramInfo", program, PROGRAM_KERNEL_NAMES)).split(";"):
        kernel = create("clCreateKernel", program, name.encode())
        report[name] = enqueue(context, device, queue, kernel, arguments[name])
    Path("report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    faulthandler.enable()
    main(sys.argv[1], json.loads(sys.argv[2]))
