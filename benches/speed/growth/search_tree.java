// The number of distinct values, by a search tree that is never balanced.
import java.io.*;
import java.util.*;

class SearchTree {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(in.readLine());
        StringTokenizer tokens = new StringTokenizer(in.readLine());
        int[] a = new int[n];
        for (int i = 0; i < n; i++) a[i] = Integer.parseInt(tokens.nextToken());
        // A node is an index into a. The root is 0, so 0 also stands for no child.
        int[] left = new int[n], right = new int[n];
        int distinct = 1;
        for (int i = 1; i < n; i++) {
            int node = 0;
            while (a[node] != a[i]) {
                int[] child = a[i] < a[node] ? left : right;
                if (child[node] == 0) {
                    child[node] = i;
                    distinct++;
                }
                node = child[node];
            }
        }
        System.out.println(distinct);
    }
}
