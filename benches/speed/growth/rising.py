# The length of the longest rising subsequence, by looking back from each element.
n = int(input())
a = list(map(int, input().split()))
dp = [1] * n
for i in range(n):
    for j in range(i):
        if a[j] < a[i] and dp[j] >= dp[i]:
            dp[i] = dp[j] + 1
print(max(dp))
