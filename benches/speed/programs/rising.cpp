#include <bits/stdc++.h>
using namespace std;

// The length of the longest rising subsequence, the best sum of a run, and the number of inversions.
const int MAX = 200005;
int tree[MAX];

void add(int at, int n) {
    for (; at <= n; at += at & -at) tree[at]++;
}

int below(int at) {
    int sum = 0;
    for (; at > 0; at -= at & -at) sum += tree[at];
    return sum;
}

int main() {
    int n;
    cin >> n;
    vector<long long> a(n), tails;
    for (int i = 0; i < n; i++) cin >> a[i];
    for (int i = 0; i < n; i++) {
        auto place = lower_bound(tails.begin(), tails.end(), a[i]);
        if (place == tails.end()) tails.push_back(a[i]);
        else *place = a[i];
    }
    long long best = a[0], run = a[0];
    for (int i = 1; i < n; i++) {
        run = max(run + a[i], a[i]);
        best = max(best, run);
    }
    vector<long long> sorted = a;
    sort(sorted.begin(), sorted.end());
    long long inversions = 0;
    for (int i = n - 1; i >= 0; i--) {
        int rank = lower_bound(sorted.begin(), sorted.end(), a[i]) - sorted.begin();
        inversions += below(rank);
        add(rank + 1, n);
    }
    cout << tails.size() << ' ' << best << ' ' << inversions << '\n';
}
