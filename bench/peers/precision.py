"""Whichever of float32 and bfloat16 this processor multiplies faster."""
import timeit

import torch


def product_seconds(dtype):
    matrix = torch.ones(256, 256, dtype=dtype)
    return min(timeit.repeat(lambda: matrix @ matrix.T, number=1, repeat=5))


precision = min(torch.float32, torch.bfloat16, key=product_seconds)
