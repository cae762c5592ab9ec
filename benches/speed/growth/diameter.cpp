// The diameter of a tree, by two depth-first searches.
#include <bits/stdc++.h>
using namespace std;

vector<vector<int>> adjacent;

// The distance to the farthest vertex, and that vertex.
pair<int, int> farthest(int u, int parent, int depth) {
    pair<int, int> best = {depth, u};
    for (int v : adjacent[u])
        if (v != parent) best = max(best, farthest(v, u, depth + 1));
    return best;
}

int main() {
    int n;
    cin >> n;
    adjacent.resize(n + 1);
    for (int i = 1; i < n; i++) {
        int u, v;
        cin >> u >> v;
        adjacent[u].push_back(v);
        adjacent[v].push_back(u);
    }
    int end = farthest(1, 0, 0).second;
    cout << farthest(end, 0, 0).first << '\n';
}
