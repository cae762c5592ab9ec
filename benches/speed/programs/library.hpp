// This stands for a contestant's library, which is included before bits/stdc++.h.
#pragma once
#include <algorithm>
#include <cassert>
#include <numeric>
#include <vector>

template <class T> struct PrefixSums {
    std::vector<T> sums;

    explicit PrefixSums(const std::vector<T> &values) : sums(values.size()) {
        std::partial_sum(values.begin(), values.end(), sums.begin());
    }
};

// Libraries also hold plain functions, most of which a solution never calls.
std::vector<int> order_of(const std::vector<long long> &values) {
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return values[a] < values[b]; });
    return order;
}
