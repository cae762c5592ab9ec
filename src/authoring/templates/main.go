package main

import (
	"bufio"
	"fmt"
	"os"
)

var in = bufio.NewReader(os.Stdin)
var out = bufio.NewWriter(os.Stdout)

func readInt() (number int64) {
	fmt.Fscan(in, &number)
	return
}

func main() {
	defer out.Flush()
	// Solve the problem here.
}
