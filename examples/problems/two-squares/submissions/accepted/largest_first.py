import math

n: int = int(input())
pairs: list[tuple[int, int]] = [(math.isqrt(n - b * b), b) for b in range(math.isqrt(n) + 1)]
print(next((f"{a} {b}" for a, b in pairs if a * a + b * b == n), "none"))
