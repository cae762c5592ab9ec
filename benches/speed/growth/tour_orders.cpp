// The cheapest round trip, by trying every order.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n;
    cin >> n;
    vector<vector<int>> cost(n, vector<int>(n));
    for (auto& row : cost)
        for (int& x : row) cin >> x;
    vector<int> order(n);
    iota(order.begin(), order.end(), 0);
    int best = INT_MAX;
    do {
        int total = cost[order[n - 1]][order[0]];
        for (int i = 1; i < n; i++) total += cost[order[i - 1]][order[i]];
        best = min(best, total);
    } while (next_permutation(order.begin() + 1, order.end()));
    cout << best << '\n';
}
