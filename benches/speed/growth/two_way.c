// The median, by a quicksort with a random pivot that puts all equal keys on one side.
#include <stdio.h>
#include <stdlib.h>

int a[500000];

void swap(int i, int j) {
    int kept = a[i];
    a[i] = a[j];
    a[j] = kept;
}

void quicksort(int low, int high) {
    if (low >= high) return;
    swap(low + rand() % (high - low + 1), high);
    int split = low;
    for (int i = low; i < high; i++)
        if (a[i] < a[high]) swap(i, split++);
    swap(split, high);
    quicksort(low, split - 1);
    quicksort(split + 1, high);
}

int main(void) {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d", &a[i]);
    quicksort(0, n - 1);
    printf("%d\n", a[n / 2]);
}
