from __future__ import annotations

import sys


def read_ints() -> list[int]:
    return [int(token) for token in sys.stdin.readline().split()]


def main() -> None:
    pass  # Solve the problem here.


if __name__ == "__main__":
    main()
