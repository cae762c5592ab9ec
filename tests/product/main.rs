//! Tests of the product as a user meets it. They are one binary so that they link once.

mod authoring;
mod checks;
mod class;
mod comparison;
mod grading;
mod harness;
mod interaction;
mod languages;
mod limits;
mod packages;
mod reports;
mod sandbox;
mod snapshots;
mod stress;
mod verify;
