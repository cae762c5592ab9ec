# The sum of all shortest distances, by Floyd-Warshall.
n = int(input())
d = [list(map(int, input().split())) for _ in range(n)]
for i in range(n):
    d[i][i] = 0
for k in range(n):
    for i in range(n):
        for j in range(n):
            d[i][j] = min(d[i][j], d[i][k] + d[k][j])
print(sum(map(sum, d)))
