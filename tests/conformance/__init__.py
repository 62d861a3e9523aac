"""Other people's OpenCL tests and programs, run on our driver."""
