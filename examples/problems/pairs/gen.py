"""Usage: gen.py N LARGEST SEED. Prints N numbers from 1 to LARGEST, and a sum that many make."""

import random
import sys

n, largest, seed = map(int, sys.argv[1:])
random.seed(seed)
print(n, largest + 1)
print(*random.choices(range(1, largest + 1), k=n))
