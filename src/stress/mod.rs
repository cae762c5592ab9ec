//! Finds and shrinks a failing input.
