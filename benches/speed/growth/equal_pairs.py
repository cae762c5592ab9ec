# The number of pairs of equal values, by hashing.
n = int(input())
seen = {}
pairs = 0
for x in map(int, input().split()):
    count = seen.get(x, 0)
    pairs += count
    seen[x] = count + 1
print(pairs)
