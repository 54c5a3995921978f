"""What can be known of C, C++ and CUDA from their tokens, with no compiler."""
