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
