// The largest remainder of a value by one that is no larger, by trying all pairs.
import java.io.*;
import java.util.*;

class Remainder {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(in.readLine());
        StringTokenizer tokens = new StringTokenizer(in.readLine());
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = Integer.parseInt(tokens.nextToken());
        Arrays.sort(a);
        int best = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < i; j++) best = Math.max(best, a[i] % a[j]);
        System.out.println(best);
    }
}
