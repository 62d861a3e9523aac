"""Random OpenCL C kernels with one right answer, run in every way that Cruller can run them."""
