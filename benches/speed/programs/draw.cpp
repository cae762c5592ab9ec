// Generators of the largest input of each of the three specs in spec.rs: `draw list|tree|grid`.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

static std::mt19937 engine(1);

static int between(int low, int high) {
    return std::uniform_int_distribution<int>(low, high)(engine);
}

static void list(int n) {
    std::printf("%d\n", n);
    for (int i = 1; i <= n; i++) std::printf("%d%c", between(1, 1000000000), i < n ? ' ' : '\n');
}

static void tree(int n, int q) {
    std::printf("%d %d\n", n, q);
    std::vector<int> labels(n);
    std::iota(labels.begin(), labels.end(), 1);
    std::shuffle(labels.begin(), labels.end(), engine);
    std::vector<std::pair<int, int>> edges;
    for (int i = 1; i < n; i++) edges.emplace_back(labels[between(0, i - 1)], labels[i]);
    std::shuffle(edges.begin(), edges.end(), engine);
    for (auto [u, v] : edges) std::printf("%d %d\n", u, v);
    for (int i = 0; i < q; i++) {
        int l = between(1, n);
        int r = between(l, n);
        if (between(1, 2) == 1) {
            std::printf("1 %d %d %d\n", l, r, between(1, 1000000000));
        } else {
            std::printf("2 %d %d\n", l, r);
        }
    }
}

static void grid(int h, int w) {
    std::printf("%d %d\n", h, w);
    std::string row(w, ' ');
    for (int i = 0; i < h; i++) {
        for (char &letter : row) letter = static_cast<char>(between('a', 'z'));
        std::puts(row.c_str());
    }
}

int main(int, char **argv) {
    std::string kind = argv[1];
    if (kind == "list") list(1600000);
    if (kind == "tree") tree(400000, 500000);
    if (kind == "grid") grid(4000, 4000);
}
