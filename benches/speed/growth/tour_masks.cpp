// The cheapest round trip, by dynamic programming over subsets.
#include <bits/stdc++.h>
using namespace std;

const int INF = 1e9;

int main() {
    int n;
    cin >> n;
    vector<vector<int>> cost(n, vector<int>(n));
    for (auto& row : cost)
        for (int& x : row) cin >> x;
    vector<vector<int>> dp(1 << n, vector<int>(n, INF));
    dp[1][0] = 0;
    for (int mask = 1; mask < 1 << n; mask++) {
        for (int u = 0; u < n; u++) {
            if (dp[mask][u] == INF) continue;
            for (int v = 0; v < n; v++) {
                if (mask >> v & 1) continue;
                int& next = dp[mask | 1 << v][v];
                next = min(next, dp[mask][u] + cost[u][v]);
            }
        }
    }
    int best = INF;
    for (int u = 1; u < n; u++) best = min(best, dp.back()[u] + cost[u][0]);
    cout << best << '\n';
}
