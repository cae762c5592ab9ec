"""The testlib convention: called with INPUT OUTPUT ANSWER; exit 0 accepts and 1 rejects."""

import math
import re
import sys
from pathlib import Path

n: int = int(Path(sys.argv[1]).read_text())
words: list[str] = Path(sys.argv[2]).read_text(errors="replace").split()

if words == ["none"]:
    for a in range(math.isqrt(n) + 1):
        if math.isqrt(n - a * a) ** 2 == n - a * a:
            sys.exit(f"there is an answer, with a = {a}")
elif len(words) != 2 or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
    sys.exit("expected two numbers, or none")
elif int(words[0]) ** 2 + int(words[1]) ** 2 != n:
    sys.exit(f"the squares of {words[0]} and {words[1]} do not add up to {n}")
