//! Reads this format of package.
