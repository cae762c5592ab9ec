// The edit distance, by a table of which two rows are kept.
import java.io.*;
import java.util.*;

class Edits {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        char[] s = in.readLine().toCharArray();
        char[] t = in.readLine().toCharArray();
        int[] above = new int[t.length + 1];
        for (int j = 0; j <= t.length; j++) above[j] = j;
        for (int i = 1; i <= s.length; i++) {
            int[] row = new int[t.length + 1];
            row[0] = i;
            for (int j = 1; j <= t.length; j++) {
                int replace = above[j - 1] + (s[i - 1] == t[j - 1] ? 0 : 1);
                row[j] = Math.min(replace, Math.min(above[j], row[j - 1]) + 1);
            }
            above = row;
        }
        System.out.println(above[t.length]);
    }
}
