// The cheapest way to merge neighbouring piles into one, by a table of intervals.
import java.util.*;

class MergePiles {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        long[] prefix = new long[n + 1];
        for (int i = 0; i < n; i++) prefix[i + 1] = prefix[i] + in.nextLong();
        long[][] dp = new long[n + 1][n + 1];
        for (int length = 2; length <= n; length++) {
            for (int from = 0; from + length <= n; from++) {
                int to = from + length;
                long best = Long.MAX_VALUE;
                for (int k = from + 1; k < to; k++) best = Math.min(best, dp[from][k] + dp[k][to]);
                dp[from][to] = best + prefix[to] - prefix[from];
            }
        }
        System.out.println(dp[0][n]);
    }
}
