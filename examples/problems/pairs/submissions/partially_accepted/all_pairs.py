n, k = map(int, input().split())
numbers: list[int] = list(map(int, input().split()))
print(sum(numbers[i] + numbers[j] == k for j in range(n) for i in range(j)))
