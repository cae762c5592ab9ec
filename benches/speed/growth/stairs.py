# The number of ways up n stairs in steps of 1 or 2, by plain recursion.
def ways(n):
    if n < 2:
        return 1
    return ways(n - 1) + ways(n - 2)


print(ways(int(input())))
