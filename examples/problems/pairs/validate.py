import argparse
import re
import sys

parser = argparse.ArgumentParser()
parser.add_argument("--max-n", type=int, default=200_000)
max_n: int = parser.parse_args().max_n

text: str = sys.stdin.read()
if not re.fullmatch(r"[1-9][0-9]* [1-9][0-9]*\n[1-9][0-9]*( [1-9][0-9]*)*\n", text):
    sys.exit("expected a line with n and k, and a line of positive integers")
n, k, *numbers = map(int, text.split())
if n > max_n or len(numbers) != n:
    sys.exit(f"expected n numbers, with n at most {max_n}")
if k > 2 * 10**9 or max(numbers) > 10**9:
    sys.exit("expected k to be at most 2 * 10^9, and each number at most 10^9")
