// The number of inversions, by merge sort.
#include <bits/stdc++.h>
using namespace std;

long long sort_and_count(vector<int>& a, int from, int to) {
    if (to - from < 2) return 0;
    int middle = (from + to) / 2;
    long long count = sort_and_count(a, from, middle) + sort_and_count(a, middle, to);
    int right = middle;
    for (int left = from; left < middle; left++) {
        while (right < to && a[right] < a[left]) right++;
        count += right - middle;
    }
    inplace_merge(a.begin() + from, a.begin() + middle, a.begin() + to);
    return count;
}

int main() {
    ios::sync_with_stdio(false);
    int n;
    cin >> n;
    vector<int> a(n);
    for (int& x : a) cin >> x;
    cout << sort_and_count(a, 0, n) << '\n';
}
