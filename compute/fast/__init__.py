"""Vector code, the matrix product and the kernel cache: every use of Numba's private parts."""
