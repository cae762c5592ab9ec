//! Failures whose smallest input is known.

use super::graphs::{GRAPH, TREE};
use super::lists::{ARRAY, MATRIX, PERMUTATION, TESTS};
use super::queries::{QUERIES, UPDATES};
use super::strings::{BITS, MAZE, WORD};
use super::{rows, shrunk};

#[test]
fn arrays_keep_only_the_elements_that_matter() {
    let two_large = |input: &str| rows(input)[1].iter().filter(|&&value| value >= 190).count() >= 2;
    assert_eq!(shrunk(ARRAY, two_large), "2\n190 190\n");
    let descends = |three: &[i64]| three[0] > three[1] && three[1] > three[2];
    let descends_twice = |input: &str| rows(input)[1].windows(3).any(descends);
    assert_eq!(shrunk(PERMUTATION, descends_twice), "3\n3 2 1\n");
}

#[test]
fn parallel_arrays_of_many_tests_shrink_together() {
    let has_distant_pair = |test: &[Vec<i64>]| {
        let mut pairs = test[1].iter().zip(&test[2]);
        pairs.any(|(&first, &second)| first < -40 && second > 80)
    };
    let fails = |input: &str| rows(input)[1..].chunks(3).any(has_distant_pair);
    assert_eq!(shrunk(TESTS, fails), "1\n1 1\n-41\n81\n");
}

#[test]
fn strings_shrink_with_or_without_a_length() {
    let has_101 = |input: &str| input.lines().nth(1).unwrap().contains("101");
    assert_eq!(shrunk(BITS, has_101), "3\n101\n");
    assert_eq!(shrunk(WORD, |input| input.contains("zy")), "zy\n");
}

#[test]
fn grids_lose_rows_and_columns() {
    assert_eq!(shrunk(MAZE, |input| input.contains('#')), "1 1\n#\n");
    let has_two_large = |row: &Vec<i64>| row.iter().filter(|&&value| value > 90).count() > 1;
    let fails = |input: &str| rows(input)[1..].iter().any(has_two_large);
    assert_eq!(shrunk(MATRIX, fails), "2 2\n91 91\n0 0\n");
}

#[test]
fn graphs_lose_edges_and_vertices() {
    let is_heavy_and_rising = |edge: &Vec<i64>| edge[2] > 900 && edge[0] < edge[1];
    let fails = |input: &str| rows(input)[1..].iter().any(is_heavy_and_rising);
    assert_eq!(shrunk(GRAPH, fails), "2 1\n1 2 901\n");
    let has_fork = |input: &str| {
        let edges = &rows(input)[2..];
        let children = |vertex| edges.iter().filter(|edge| edge[0] == vertex).count();
        (1..=30).any(|vertex| children(vertex) > 2)
    };
    let star = rows(&shrunk(TREE, has_fork));
    assert_eq!(star[..2], [vec![4], vec![1; 4]]);
}

#[test]
fn queries_follow_their_elements() {
    let fails = |input: &str| {
        let rows = rows(input);
        let last_element = |query: &[i64]| rows[1][query[1] as usize - 1];
        let mut queries = rows[2..].iter();
        queries.any(|query| query[0] < query[1] && last_element(query) > 900)
    };
    assert_eq!(shrunk(QUERIES, fails), "2 1\n1 901\n1 2\n");
}

#[test]
fn each_kind_of_query_keeps_its_own_bounds() {
    assert_eq!(
        shrunk(UPDATES, reads_a_large_update),
        "2 2\n1 1\n1 1 901\n2 1 2\n"
    );
}

/// Whether a large value is set, and a later range of several elements covers it.
fn reads_a_large_update(input: &str) -> bool {
    let queries = &rows(input)[2..];
    let covers = |query: &[i64], position: i64| {
        query[0] == 2 && query[1] < query[2] && (query[1]..=query[2]).contains(&position)
    };
    queries.iter().enumerate().any(|(at, update)| {
        let sets_large_value = update[0] == 1 && update[2] > 900;
        sets_large_value && queries[at..].iter().any(|query| covers(query, update[1]))
    })
}
