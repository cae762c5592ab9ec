// The median, by a quicksort whose pivot is the first element.
#include <bits/stdc++.h>
using namespace std;

void quicksort(vector<int>& a, int low, int high) {
    if (low >= high) return;
    int pivot = a[low], i = low, j = high;
    while (i <= j) {
        while (a[i] < pivot) i++;
        while (a[j] > pivot) j--;
        if (i <= j) swap(a[i++], a[j--]);
    }
    quicksort(a, low, j);
    quicksort(a, i, high);
}

int main() {
    ios::sync_with_stdio(false);
    int n;
    cin >> n;
    vector<int> a(n);
    for (int& x : a) cin >> x;
    quicksort(a, 0, n - 1);
    cout << a[n / 2] << '\n';
}
