//! Reads the files of `/proc`. Where it is absent or turned off, they all read as missing.

use std::fs;
use std::io;
use std::os::fd::AsRawFd;

use crate::exec::Feature;

/// The entries of `folder` whose names are numbers: processes, threads or descriptors.
pub fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// The contents of one file for each thread of `pid`.
pub fn of_each_thread(pid: i32, file: &str) -> Vec<String> {
    if !Feature::Proc.present() {
        return Vec::new();
    }
    numbered_entries(&format!("/proc/{pid}/task"))
        .filter_map(|thread| fs::read_to_string(format!("/proc/{pid}/task/{thread}/{file}")).ok())
        .collect()
}

/// The number after `label` in one of the process's files.
pub fn figure(pid: i32, file: &str, label: &str) -> Option<u64> {
    if !Feature::Proc.present() {
        return None;
    }
    let bytes = fs::read(format!("/proc/{pid}/{file}")).ok()?;
    number_after(&String::from_utf8_lossy(&bytes), label)
}

/// The number on the first line that starts with `label`.
pub fn number_after(text: &str, label: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// Opens for reading the file that `descriptor` refers to, whether or not it has a name.
pub fn reopen(descriptor: &impl AsRawFd) -> io::Result<fs::File> {
    fs::File::open(format!("/proc/self/fd/{}", descriptor.as_raw_fd()))
}
