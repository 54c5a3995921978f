"""Buffers, kernels and ordered asynchronous work on the host, OpenCL and CUDA."""
