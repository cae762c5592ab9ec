import java.util.StringTokenizer

val input = System.`in`.bufferedReader()
val output = StringBuilder()
var tokens = StringTokenizer("")

fun next(): String {
    while (!tokens.hasMoreTokens()) {
        tokens = StringTokenizer(input.readLine())
    }
    return tokens.nextToken()
}

fun main() {
    // Solve the problem here.
    print(output)
}
