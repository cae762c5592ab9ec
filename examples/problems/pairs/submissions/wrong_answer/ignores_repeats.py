_, k = map(int, input().split())
numbers: set[int] = set(map(int, input().split()))
print(sum(2 * number < k and k - number in numbers for number in numbers))
