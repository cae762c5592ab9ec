radius: int = int(input())
print(3.1416 * radius**2)
