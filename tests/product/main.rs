//! Tests of the product as a user meets it. They are one binary so that they link once.

mod authoring;
mod harness;
mod reports;
mod stress;
