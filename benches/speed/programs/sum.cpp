#include <bits/stdc++.h>
using namespace std;

int main() {
    vector<long long> numbers(2);
    for (long long &number : numbers) cin >> number;
    sort(numbers.begin(), numbers.end());
    cout << numbers[0] + numbers[1] << '\n';
}
