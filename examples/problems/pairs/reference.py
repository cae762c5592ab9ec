"""Counts by value, so that it shares no idea with the solution, which sorts."""

from collections import Counter

_, k = map(int, input().split())
seen: Counter[int] = Counter()
pairs: int = 0
for number in map(int, input().split()):
    pairs += seen[k - number]
    seen[number] += 1
print(pairs)
