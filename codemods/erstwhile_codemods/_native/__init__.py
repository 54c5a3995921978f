"""The front end for C, C++ and CUDA, and for the C names in Cython."""
