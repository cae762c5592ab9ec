// How many rounds of removing all leaves a tree lasts, by scanning every vertex in each round.
import java.io.*;
import java.util.*;

class Peel {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(in.readLine());
        // The xor of a leaf's neighbours is its only neighbour.
        int[] degree = new int[n + 1], neighbours = new int[n + 1];
        for (int i = 1; i < n; i++) {
            StringTokenizer tokens = new StringTokenizer(in.readLine());
            int u = Integer.parseInt(tokens.nextToken());
            int v = Integer.parseInt(tokens.nextToken());
            degree[u]++;
            degree[v]++;
            neighbours[u] ^= v;
            neighbours[v] ^= u;
        }
        boolean[] removed = new boolean[n + 1];
        int remaining = n, rounds = 0;
        while (remaining > 0) {
            List<Integer> leaves = new ArrayList<>();
            for (int u = 1; u <= n; u++)
                if (!removed[u] && degree[u] <= 1) leaves.add(u);
            for (int u : leaves) {
                removed[u] = true;
                degree[neighbours[u]]--;
                neighbours[neighbours[u]] ^= u;
            }
            remaining -= leaves.size();
            rounds++;
        }
        System.out.println(rounds);
    }
}
