import math

radius: int = int(input())
print(math.pi * radius**2)
