use std::io::{self, BufWriter, Write};
use std::str::FromStr;

fn main() -> io::Result<()> {
    #[allow(unused)]
    let mut input = Input::default();
    let mut output = BufWriter::new(io::stdout().lock());
    // Solve the problem here.
    output.flush()
}

/// The unread tokens of the current line, last first.
#[derive(Default)]
struct Input(Vec<String>);

impl Input {
    /// The next token, as in `let n: usize = input.read();`.
    #[allow(unused)]
    fn read<T: FromStr>(&mut self) -> T {
        loop {
            if let Some(token) = self.0.pop() {
                return token.parse().unwrap_or_else(|_| panic!("bad: {token}"));
            }
            let line = io::stdin().lines().next().expect("more input").unwrap();
            self.0 = line.split_whitespace().rev().map(String::from).collect();
        }
    }
}
