# The sum of the depths in a tree, by walking up from each vertex to vertex 1.
import sys

input = sys.stdin.readline
n = int(input())
adjacent = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v = map(int, input().split())
    adjacent[u].append(v)
    adjacent[v].append(u)
parent = [0] * (n + 1)
order = [1]
for u in order:
    for v in adjacent[u]:
        if v != parent[u]:
            parent[v] = u
            order.append(v)
total = 0
for u in order:
    while u != 1:
        u = parent[u]
        total += 1
print(total)
