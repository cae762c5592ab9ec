//! Prints the input whose n is the first argument.

fn main() {
    println!("{}", std::env::args().nth(1).expect("give n"));
}
