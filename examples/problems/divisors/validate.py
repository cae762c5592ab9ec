import re
import sys

text: str = sys.stdin.read()
if not re.fullmatch(r"[1-9][0-9]*\n", text) or int(text) > 10**12:
    sys.exit("expected one integer from 1 to 10^12")
