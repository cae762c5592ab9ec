#include <iostream>

// Two pointers close in on the circle of radius sqrt(n): O(sqrt(n)).
int main() {
    long long n, a = 0, b = 31623;
    std::cin >> n;
    while (a <= b && a * a + b * b != n) {
        if (a * a + b * b < n) a++;
        else b--;
    }
    if (a <= b) std::cout << a << ' ' << b << '\n';
    else std::cout << "none\n";
}
