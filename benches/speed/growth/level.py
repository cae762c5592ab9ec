# The fewest steps of 1 that make all values equal, by sorting.
n = int(input())
a = sorted(map(int, input().split()))
median = a[n // 2]
print(sum(abs(x - median) for x in a))
