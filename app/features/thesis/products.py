"""The inner loop of every correlation."""

import numpy as np

from ...arrays import Doubles, Floats, Integers, kernel

_BLOCK = 2048
"""So many products are summed in single precision; the blocks are summed in double."""


@kernel
def add_products(first: Floats, second: Floats, shifts: Integers, length: int, sums: Doubles) -> None:
    """sums[n] += Σ first[i]·second[i + shifts[n]] for i below `length`. Nine shifts share each load."""
    last = len(shifts) - 1
    for start in range(0, length, _BLOCK):
        block = first[start : min(start + _BLOCK, length)]
        for n in range(0, len(shifts), 9):
            row0, row1 = second[start + shifts[n] :], second[start + shifts[min(n + 1, last)] :]
            row2, row3 = (
                second[start + shifts[min(n + 2, last)] :],
                second[start + shifts[min(n + 3, last)] :],
            )
            row4, row5 = (
                second[start + shifts[min(n + 4, last)] :],
                second[start + shifts[min(n + 5, last)] :],
            )
            row6, row7 = (
                second[start + shifts[min(n + 6, last)] :],
                second[start + shifts[min(n + 7, last)] :],
            )
            row8 = second[start + shifts[min(n + 8, last)] :]
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = sum8 = np.float32(0)
            for at in range(len(block)):
                value = block[at]
                sum0, sum1, sum2 = sum0 + value * row0[at], sum1 + value * row1[at], sum2 + value * row2[at]
                sum3, sum4, sum5 = sum3 + value * row3[at], sum4 + value * row4[at], sum5 + value * row5[at]
                sum6, sum7, sum8 = sum6 + value * row6[at], sum7 + value * row7[at], sum8 + value * row8[at]
            nine = (sum0, sum1, sum2, sum3, sum4, sum5, sum6, sum7, sum8)
            for lane in range(min(9, len(shifts) - n)):
                sums[n + lane] += nine[lane]
