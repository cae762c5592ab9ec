//! Writes a report to the files and services that are to have it.
