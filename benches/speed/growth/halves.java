// The number of subsets that hold half of the total, by trying them all.
import java.util.*;

class Halves {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        long[] a = new long[n];
        for (int i = 0; i < n; i++) a[i] = in.nextLong();
        long total = Arrays.stream(a).sum();
        long count = 0;
        for (long mask = 0; mask < 1L << n; mask++) {
            long sum = 0;
            for (int i = 0; i < n; i++)
                if ((mask >> i & 1) == 1) sum += a[i];
            if (2 * sum == total) count++;
        }
        System.out.println(count);
    }
}
