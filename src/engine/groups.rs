//! A problem's group tree, laid over the cases that are being judged.
//!
//! Cases are sorted by name, and a group is a folder of them, so each group is a range of indices.
//! The tree also fixes the order of judging, in which a group comes after those that it needs.

use std::collections::HashMap;
use std::ops::Range;

use crate::model::{Group, Scoring};
use crate::text;

pub const ROOT: usize = 0;

/// A group that holds no case, as after a filter, is left out.
pub struct GroupTree<'a> {
    pub scoring: &'a Scoring,
    /// The name of each case.
    pub names: Vec<&'a str>,
    /// Each group comes before its children.
    pub nodes: Vec<Node<'a>>,
    /// The innermost group of each case.
    group_of: Vec<usize>,
    /// The order to judge the cases in, which puts a group after those that it needs.
    pub order: Vec<usize>,
}

pub struct Node<'a> {
    pub group: &'a Group,
    /// The cases in it, at any depth.
    pub cases: Range<usize>,
    pub parent: Option<usize>,
    pub parts: Vec<Part>,
    /// The cases that must pass first.
    pub needs: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Case(usize),
    Group(usize),
}

impl<'a> GroupTree<'a> {
    pub fn new(scoring: &'a Scoring, names: Vec<&'a str>) -> Self {
        let count = names.len();
        let mut tree = Self {
            scoring,
            names,
            nodes: Vec::new(),
            group_of: vec![ROOT; count],
            order: Vec::new(),
        };
        tree.add(&scoring.root, 0..count, None);
        tree.order = tree.judging_order();
        tree
    }

    pub fn group_of(&self, case: usize) -> usize {
        self.group_of[case]
    }

    /// The groups that hold `case`, from the innermost to the root.
    pub fn ancestors(&self, case: usize) -> impl Iterator<Item = &Node<'a>> {
        let innermost = &self.nodes[self.group_of[case]];
        std::iter::successors(Some(innermost), |node| Some(&self.nodes[node.parent?]))
    }

    fn add(&mut self, group: &'a Group, cases: Range<usize>, parent: Option<usize>) -> usize {
        let index = self.nodes.len();
        let needs = group.needs.iter().map(|folder| self.cases_in(folder));
        self.nodes.push(Node {
            group,
            cases: cases.clone(),
            parent,
            parts: Vec::new(),
            needs: needs.collect(),
        });

        let children: HashMap<&str, &'a Group> = group
            .children
            .iter()
            .map(|child| (child.name.as_str(), child))
            .collect();
        let mut case = cases.start;
        while case < cases.end {
            let name = self.names[case];
            let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
            let part = match folders.find_map(|folder| children.get(folder)) {
                Some(child) => {
                    let own = self.run_in(&child.name, case);
                    case = own.end;
                    Part::Group(self.add(child, own, Some(index)))
                }
                None => {
                    self.group_of[case] = index;
                    case += 1;
                    Part::Case(case - 1)
                }
            };
            self.nodes[index].parts.push(part);
        }
        index
    }

    fn cases_in(&self, folder: &str) -> Range<usize> {
        let is_inside = |name: &&str| text::is_under(name, folder);
        match self.names.iter().position(is_inside) {
            Some(start) => self.run_in(folder, start),
            None => 0..0,
        }
    }

    /// The cases from `start` on that lie in `folder`.
    fn run_in(&self, folder: &str, start: usize) -> Range<usize> {
        let inside = self.names[start..]
            .iter()
            .take_while(|name| text::is_under(name, folder));
        start..start + inside.count()
    }

    fn judging_order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.names.len());
        let mut is_placed = vec![false; self.names.len()];
        let mut is_opened = vec![false; self.nodes.len()];
        // A stack, unlike recursion, can follow a chain of needs of any length.
        let mut pending: Vec<usize> = (0..self.names.len()).rev().collect();
        while let Some(case) = pending.pop() {
            if is_placed[case] {
                continue;
            }
            let mut groups =
                std::iter::successors(Some(self.group_of[case]), |&node| self.nodes[node].parent);
            if let Some(node) = groups.find(|&node| !is_opened[node]) {
                is_opened[node] = true;
                pending.push(case);
                pending.extend(self.nodes[node].needs.iter().cloned().flatten().rev());
            } else {
                is_placed[case] = true;
                order.push(case);
            }
        }
        order
    }
}
