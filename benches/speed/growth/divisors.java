// The sum of the divisors of n, by trying every number up to it.
import java.util.*;

class Divisors {
    public static void main(String[] args) {
        long n = new Scanner(System.in).nextLong();
        long sum = 0;
        for (long d = 1; d <= n; d++)
            if (n % d == 0) sum += d;
        System.out.println(sum);
    }
}
