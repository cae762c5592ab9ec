#include <algorithm>
#include <cstdio>
#include <vector>

// In sorted order, the partners of each number are one range: O(n log n).
int main() {
    int n;
    long long k, pairs = 0;
    if (std::scanf("%d %lld", &n, &k) != 2) return 1;
    std::vector<long long> numbers(n);
    for (long long &number : numbers) {
        if (std::scanf("%lld", &number) != 1) return 1;
    }
    std::sort(numbers.begin(), numbers.end());
    for (auto at = numbers.begin(); at != numbers.end(); ++at) {
        auto partners = std::equal_range(at + 1, numbers.end(), k - *at);
        pairs += partners.second - partners.first;
    }
    std::printf("%lld\n", pairs);
}
