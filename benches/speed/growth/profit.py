# The best profit from buying once and selling later, by trying all pairs.
n = int(input())
a = list(map(int, input().split()))
best = 0
for i in range(n):
    for j in range(i + 1, n):
        best = max(best, a[j] - a[i])
print(best)
