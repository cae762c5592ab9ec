"""Adds up the groups' scores, and accepts a submission only if it has earned something."""

import sys

words: list[str] = sys.stdin.read().split()
failures: list[str] = [verdict for verdict in words[0::2] if verdict != "AC"]
score: float = sum(float(points) for points in words[1::2])
verdict: str = failures[0] if failures and score == 0 else "AC"
print(f"{verdict} {score:.6f}")
