"""The testlib convention: called with INPUT OUTPUT ANSWER; exit 0 accepts and 1 rejects."""

import re
import sys
from pathlib import Path

secret: int = int(Path(sys.argv[1]).read_text())
for _ in range(10):
    line: bytes = sys.stdin.buffer.readline(100).strip()
    if not re.fullmatch(b"[0-9]+", line):
        sys.exit("expected a number")
    if int(line) == secret:
        print("correct", flush=True)
        # Waiting for the solution's end catches one that goes on printing.
        if sys.stdin.buffer.read(100).strip():
            sys.exit("expected nothing after the right guess")
        sys.exit(0)
    print("higher" if secret > int(line) else "lower", flush=True)
sys.exit("out of guesses")
