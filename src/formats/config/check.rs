//! Finds what is wrong in `runner.toml` although its types are right.

use std::ops::Range;

use toml::Spanned;

use super::Config;
use crate::formats::Settings;
use crate::model::{Result, words};
use crate::text::suggestion;

impl Config {
    pub(super) fn check(&self) -> Result<()> {
        self.check_top_level()?;
        for table in self.top.problems.values() {
            self.check_problem_table(table)?;
            self.check_values(table)?;
        }
        self.check_values(&self.top)?;
        self.check_language_tables()
    }

    fn check_top_level(&self) -> Result<()> {
        let top = &self.top;
        let misplaced = [
            (
                top.groups.keys().next(),
                "groups belong to a problem: write [problems.<problem>.groups.<group>]",
            ),
            (
                top.generate.keys().next(),
                "generated cases belong to a problem: write [problems.<problem>.generate]",
            ),
            (
                top.expect.keys().next(),
                "expected scores belong to a problem: write [problems.<problem>.expect]",
            ),
        ];
        for (key, message) in misplaced {
            if let Some(key) = key {
                return Err(self.error(key.span(), message));
            }
        }
        Ok(())
    }

    fn check_problem_table(&self, table: &Settings) -> Result<()> {
        let mut misplaced: Vec<Range<usize>> = Vec::new();
        misplaced.extend(table.problems.keys().map(Spanned::span));
        misplaced.extend(table.languages.tables.keys().map(Spanned::span));
        misplaced.extend(table.compile_time_limit.iter().map(Spanned::span));
        if let Some(span) = misplaced.into_iter().next() {
            let message = "this belongs at the top level, not in a problem's table";
            return Err(self.error(span, message));
        }
        let subtasks = self.subtasks(table)?;
        if let Some(points) = &table.points
            && !subtasks.is_empty()
        {
            let message = "a problem with groups is worth the sum of their points; remove this";
            return Err(self.error(points.span(), message));
        }
        for (path, expected) in &table.expect {
            let (lowest, highest) = expected.score.range();
            if !(lowest..=highest).contains(&lowest) {
                let message = "expected a score, or a range with its lowest score first";
                return Err(self.error(path.span(), message));
            }
        }
        self.check_generated(table)
    }

    fn check_values(&self, table: &Settings) -> Result<()> {
        if let Some(points) = &table.checker_points
            && !(1e-9..=1e9).contains(points.get_ref())
        {
            return Err(self.error(points.span(), "expected a number above 0"));
        }
        if let Some(points) = &table.points {
            self.check_points(points)?;
        }
        for name in table.languages.allowed.iter().flatten() {
            self.check_language_name(name)?;
        }
        Ok(())
    }

    pub(super) fn check_points(&self, points: &Spanned<f64>) -> Result<()> {
        if !(0.0..=1e9).contains(points.get_ref()) {
            let message = "expected a number of points from 0 to 1e9";
            return Err(self.error(points.span(), message));
        }
        Ok(())
    }

    fn check_language_name(&self, name: &Spanned<String>) -> Result<()> {
        if self.languages.named(name.get_ref()).is_some() {
            return Ok(());
        }
        let known: Vec<&str> = self.languages.iter().map(|(name, _)| name).collect();
        let known = known.join(", ");
        let message = format!("there is no such language; the languages are {known}");
        Err(self.error(name.span(), &message))
    }

    fn check_language_tables(&self) -> Result<()> {
        for (name, language) in self.languages.iter() {
            let Some((key, _)) = self.top.languages.tables.get_key_value(name) else {
                continue;
            };
            if language.extensions().next().is_none() || words(&language.run).is_empty() {
                let built_in = Self::built_in();
                let known = built_in.languages.iter().map(|(known, _)| known);
                let nearest = suggestion(name, known.filter(|known| *known != name));
                let message = format!("a language needs `extensions` and `run`{nearest}");
                return Err(self.error(key.span(), &message));
            }
        }
        Ok(())
    }
}
