//! What only a problem in our own layout can have in its table: groups, generated cases, and the
//! scores that its submissions should get.
//!
//! These refer to the problem's files, so most can be checked only when the problem is loaded. The
//! errors still point at the line of `runner.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use toml::Spanned;

use super::Config;
use super::check::check_points;
use crate::formats::settings::Generated;
use crate::formats::{Settings, source_at};
use crate::fs::listing::is_ignored;
use crate::model::{Case, GeneratorCall, Origin, Result, Rule, SpecCall, Subtask, words};
use crate::text::{self, suggestion};

/// The table `[problems.<problem>]`.
#[derive(Clone, Copy)]
pub struct ProblemTable<'a> {
    config: &'a Config,
    problem: &'a str,
    pub(super) settings: &'a Settings,
}

impl<'a> ProblemTable<'a> {
    pub(super) fn new(config: &'a Config, problem: &'a str, settings: &'a Settings) -> Self {
        Self {
            config,
            problem,
            settings,
        }
    }

    /// The groups that are worth points, in the order in which the file has them.
    pub(super) fn subtasks(&self) -> Result<Vec<Subtask>> {
        let mut groups: Vec<_> = self.settings.groups.iter().collect();
        groups.sort_by_key(|(name, _)| name.span().start);
        let mut subtasks = Vec::new();
        for (name, group) in groups {
            self.check_not_nested(name)?;
            let Some(points) = &group.points else {
                if group.validator_args.is_some() && group.needs.is_empty() {
                    continue;
                }
                return Err(self.config.error(name.span(), "missing field `points`"));
            };
            check_points(self.config, points)?;
            subtasks.push(Subtask {
                name: text::name(name.get_ref()),
                points: *points.get_ref(),
                scoring: group.scoring,
                needs: self.all_needs(name.get_ref(), &group.needs)?,
            });
        }
        Ok(subtasks)
    }

    fn group_names(&self) -> impl Iterator<Item = &str> {
        self.settings
            .groups
            .iter()
            .map(|(name, _)| name.get_ref().as_str())
    }

    fn check_not_nested(&self, name: &Spanned<String>) -> Result<()> {
        for outer in self.group_names() {
            if text::is_under(name.get_ref(), outer) {
                let message =
                    format!("this group lies inside the group `{outer}`; groups cannot overlap");
                return Err(self.config.error(name.span(), &message));
            }
        }
        Ok(())
    }

    /// What the group `name` needs, directly or through other groups.
    fn all_needs(&self, name: &str, direct: &[Spanned<String>]) -> Result<Vec<String>> {
        let mut needs = BTreeSet::new();
        let mut unvisited: Vec<&Spanned<String>> = direct.iter().collect();
        while let Some(need) = unvisited.pop() {
            let needed = need.get_ref().as_str();
            let mut groups = self.settings.groups.iter();
            let Some((_, group)) = groups.find(|(key, _)| key.get_ref() == needed) else {
                let nearest = suggestion(needed, self.group_names());
                let message = format!("there is no group `{needed}`{nearest}");
                return Err(self.config.error(need.span(), &message));
            };
            if needed == name {
                let message = format!("this makes `{name}` need itself; remove it");
                return Err(self.config.error(need.span(), &message));
            }
            if group.points.is_none() {
                let message = format!("`{needed}` has no `points`; give it some, even 0");
                return Err(self.config.error(need.span(), &message));
            }
            if needs.insert(needed) {
                unvisited.extend(&group.needs);
            }
        }
        Ok(needs.into_iter().map(text::name).collect())
    }

    /// Gives the cases of each group its name, and its arguments for the validator.
    pub fn assign_groups(&self, cases: &mut [Case]) {
        for (name, group) in &self.settings.groups {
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
    /// So is a description of no case.
    pub fn check_group_names(&self, cases: &[Case]) -> Result<()> {
        for (key, _) in &self.settings.groups {
            let name = text::name(key.get_ref());
            if cases.iter().any(|case| text::is_under(&case.name, &name)) {
                continue;
            }
            let folders: BTreeSet<&str> = cases.iter().filter_map(folder_of).collect();
            let nearest = suggestion(&name, folders);
            let problem = self.problem;
            let message = format!("there are no cases in cases/{problem}/{name}/{nearest}");
            return Err(self.config.error(key.span(), &message));
        }
        for (key, _) in &self.settings.descriptions {
            let name = text::name(key.get_ref());
            let names = || cases.iter().map(|case| case.name.as_str());
            if !names().any(|case| case == name || text::is_under(case, &name)) {
                let nearest = suggestion(&name, names().chain(cases.iter().filter_map(folder_of)));
                let message =
                    format!("there is no case and no folder of cases by that name{nearest}");
                return Err(self.config.error(key.span(), &message));
            }
        }
        Ok(())
    }

    pub(super) fn descriptions(&self) -> BTreeMap<String, String> {
        let mut descriptions = BTreeMap::new();
        for (name, description) in &self.settings.descriptions {
            let words: Vec<&str> = description.split_whitespace().collect();
            descriptions.insert(
                text::name(name.get_ref()),
                text::visible(words.join(" ").as_bytes()),
            );
        }
        descriptions
    }

    /// How the input of each of a problem's generated cases is made, by the case's name.
    pub fn generated_inputs(&self) -> Result<BTreeMap<String, Origin>> {
        let mut origins = BTreeMap::new();
        for (key, Generated(entry)) in &self.settings.generate {
            let call = self.generator_call(key, words(&entry.run))?;
            for name in case_names(key.get_ref(), entry.count) {
                if origins.contains_key(&name) {
                    let message = format!("two generated cases are named `{name}`; rename one");
                    return Err(self.config.error(key.span(), &message));
                }
                let seed = seed_of(&name);
                let origin = match &call {
                    Some(call) => Origin::Generator(call.at_seed(seed)),
                    None => Origin::Spec(SpecCall {
                        constraints: entry.spec.clone().unwrap_or_default(),
                        shape: entry.shape.unwrap_or_default(),
                        seed,
                    }),
                };
                origins.insert(name, origin);
            }
        }
        Ok(origins)
    }

    /// There is none if `command` is empty, as it is for a case that is drawn from the spec.
    fn generator_call(
        &self,
        key: &Spanned<String>,
        command: &[String],
    ) -> Result<Option<GeneratorCall>> {
        let Some((program, arguments)) = command.split_first() else {
            return Ok(None);
        };
        let path = self.config.root().join(program);
        if !path.exists() {
            let message = format!(
                "there is no generator {program}; start the command with its path from the root"
            );
            return Err(self.config.error(key.span(), &message));
        }
        let mut call = GeneratorCall::new(source_at(path), arguments.to_vec());
        let has_seed = |word: &String| word.contains(GeneratorCall::SEED);
        if arguments.iter().any(has_seed) {
            call.unseeded = Some(arguments.to_vec());
        }
        Ok(Some(call))
    }

    /// What `[expect]` asks of each of `submissions`, which are paths from `submissions/`.
    pub fn expected(&self, submissions: &[String]) -> Result<Vec<Vec<Rule>>> {
        let mut rules = vec![Vec::new(); submissions.len()];
        for (key, expected) in &self.settings.expect {
            let pattern = text::name(key.get_ref());
            let mut is_used = false;
            for (path, rules) in submissions.iter().zip(&mut rules) {
                if *path == pattern || text::glob_covers(&pattern, path) {
                    is_used = true;
                    rules.push(Rule {
                        score: Some(expected.score.range()),
                        ..Rule::default()
                    });
                }
            }
            if !is_used {
                let nearest = suggestion(&pattern, submissions.iter().map(String::as_str));
                let problem = self.problem;
                let message = format!("there is no problems/{problem}/submissions/{pattern}");
                return Err(self.config.error(key.span(), &(message + &nearest)));
            }
        }
        Ok(rules)
    }
}

fn folder_of(case: &Case) -> Option<&str> {
    let (folder, _) = case.name.rsplit_once('/')?;
    Some(folder)
}

fn case_names(key: &str, count: Option<u32>) -> Vec<String> {
    match count {
        Some(count) => (1..=count).map(|n| format!("{key}-{n}")).collect(),
        None => vec![key.to_owned()],
    }
}

/// The first 31 bits of the name's SHA-256, which fit any language's `int`.
///
/// Users' cases depend on this, so it must never change.
fn seed_of(case: &str) -> u64 {
    let hash = Sha256::digest(case);
    let start = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
    u64::from(start >> 1)
}

/// Whether files of this name would lie in the folder of cases, and be found there again.
pub(super) fn is_case_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !is_ignored(part) && !part.contains(['\\', ':']);
    text::name(name) == name && name.split('/').all(is_part)
}
