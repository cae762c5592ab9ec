// The longest run with no value twice, by a hash map of last positions.
import java.io.*;
import java.util.*;

class Window {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(in.readLine());
        StringTokenizer tokens = new StringTokenizer(in.readLine());
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = Integer.parseInt(tokens.nextToken());
        Map<Integer, Integer> last = new HashMap<>();
        int start = 0, best = 0;
        for (int i = 0; i < n; i++) {
            Integer before = last.put(a[i], i);
            if (before != null) start = Math.max(start, before + 1);
            best = Math.max(best, i - start + 1);
        }
        System.out.println(best);
    }
}
