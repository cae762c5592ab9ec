// The sum of all shortest distances, by Floyd-Warshall.
#include <stdio.h>

int d[500][500];

int main(void) {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) scanf("%d", &d[i][j]);
        d[i][i] = 0;
    }
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
    long long sum = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += d[i][j];
    printf("%lld\n", sum);
}
