//! The groups of a problem's table.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml::Spanned;

use super::Config;
use crate::formats::Settings;
use crate::model::{Case, Result, Subtask};
use crate::text::{self, suggestion};

impl Config {
    /// The groups that are worth points, in the order in which the file has them.
    pub(super) fn subtasks(&self, table: &Settings) -> Result<Vec<Subtask>> {
        let mut groups: Vec<_> = table.groups.iter().collect();
        groups.sort_by_key(|(name, _)| name.span().start);
        let mut subtasks = Vec::new();
        for (name, group) in groups {
            self.check_not_nested(table, name)?;
            let Some(points) = &group.points else {
                if group.validator_args.is_some() && group.needs.is_empty() {
                    continue;
                }
                return Err(self.error(name.span(), "missing field `points`"));
            };
            self.check_points(points)?;
            subtasks.push(Subtask {
                name: text::name(name.get_ref()),
                points: *points.get_ref(),
                scoring: group.scoring,
                needs: self.all_needs(table, name.get_ref(), &group.needs)?,
            });
        }
        Ok(subtasks)
    }

    fn check_not_nested(&self, table: &Settings, name: &Spanned<String>) -> Result<()> {
        for outer in names(table) {
            if text::is_under(name.get_ref(), outer) {
                let message =
                    format!("this group lies inside the group `{outer}`; groups cannot overlap");
                return Err(self.error(name.span(), &message));
            }
        }
        Ok(())
    }

    /// What the group `name` needs, directly or through other groups.
    fn all_needs(
        &self,
        table: &Settings,
        name: &str,
        direct: &[Spanned<String>],
    ) -> Result<Vec<String>> {
        let mut needs = BTreeSet::new();
        let mut unvisited: Vec<&Spanned<String>> = direct.iter().collect();
        while let Some(need) = unvisited.pop() {
            let needed = need.get_ref().as_str();
            let Some(group) = table.groups.get(needed) else {
                let nearest = suggestion(needed, names(table));
                let message = format!("there is no group `{needed}`{nearest}");
                return Err(self.error(need.span(), &message));
            };
            if needed == name {
                let message = format!("this makes `{name}` need itself; remove it");
                return Err(self.error(need.span(), &message));
            }
            if group.points.is_none() {
                let message = format!("`{needed}` has no `points`; give it some, even 0");
                return Err(self.error(need.span(), &message));
            }
            if needs.insert(needed) {
                unvisited.extend(&group.needs);
            }
        }
        Ok(needs.into_iter().map(text::name).collect())
    }

    /// Gives the cases of each group its name, and its arguments for the validator.
    pub fn assign_groups(&self, problem: &str, cases: &mut [Case]) {
        let Some(table) = self.table(problem) else {
            return;
        };
        for (name, group) in &table.groups {
            let name = text::name(name.get_ref());
            for case in &mut *cases {
                if !text::is_under(&case.name, &name) {
                    continue;
                }
                let options = Arc::make_mut(case.options.get_or_insert_default());
                options.group = Some(name.clone());
                if let Some(arguments) = &group.validator_args {
                    let for_all = String::new();
                    options.validator_args.insert(for_all, arguments.0.clone());
                }
            }
        }
    }

    /// A group with no cases is most likely a misspelling, and its points could never be earned.
    pub fn check_group_names(&self, problem: &str, cases: &[Case]) -> Result<()> {
        let Some(table) = self.table(problem) else {
            return Ok(());
        };
        for key in table.groups.keys() {
            let name = text::name(key.get_ref());
            if cases.iter().any(|case| text::is_under(&case.name, &name)) {
                continue;
            }
            let folders: BTreeSet<&str> = cases.iter().filter_map(folder_of).collect();
            let nearest = suggestion(&name, folders);
            let message = format!("there are no cases in cases/{problem}/{name}/{nearest}");
            return Err(self.error(key.span(), &message));
        }
        Ok(())
    }
}

fn names(table: &Settings) -> impl Iterator<Item = &str> {
    table.groups.keys().map(|name| name.get_ref().as_str())
}

fn folder_of(case: &Case) -> Option<&str> {
    let (folder, _) = case.name.rsplit_once('/')?;
    Some(folder)
}
