//! Reads the tests of a package, and those that it has for its own validator and checker.
//!
//! A standard package stores only the tests that were written by hand, and no answers. Each file
//! that is missing gets a recipe: the generator's command for an input, and the main solution for
//! an answer. A file that is stored is taken as it is.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::description::{Description, Element};
use super::programs::Programs;
use crate::fs::{FileStatus, Record};
use crate::model::{
    Case, CaseOptions, Claim, Counterexample, GENERATED_RECORD, GeneratorCall, Origin, Recipe,
    Result, Source,
};
use crate::text;

pub struct Test {
    /// Its name is only its number, until it is put in a folder.
    pub case: Case,
    pub group: Option<String>,
    pub points: f64,
    pub is_sample: bool,
}

pub struct Testset<'a> {
    pub description: &'a Description<'a>,
    pub element: &'a Element,
    pub programs: &'a Programs<'a>,
    /// The main solution, which writes the answers.
    pub reference: Option<&'a Source>,
}

impl Testset<'_> {
    pub fn tests(&self) -> Result<Vec<Test>> {
        let elements = self.element.all("tests/test");
        self.check_count(elements.len())?;
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for command in elements.iter().filter_map(|test| test.attribute("cmd")) {
            *uses.entry(command).or_default() += 1;
        }
        let record = Record::open(&self.description.folder.join(GENERATED_RECORD))?;
        let mut tests = Vec::new();
        for (index, element) in elements.into_iter().enumerate() {
            // Polygon refuses equal tests, so tests that share a command are files that it writes.
            let shares_command = element.attribute("cmd").is_some_and(|cmd| uses[cmd] > 1);
            tests.push(Test {
                case: self.case(element, index + 1, shares_command, &record)?,
                group: element.attribute("group").map(str::to_owned),
                points: self.description.points(element)?.unwrap_or(0.0),
                is_sample: element.attribute("sample") == Some("true"),
            });
        }
        Ok(tests)
    }

    fn check_count(&self, listed: usize) -> Result<()> {
        let description = self.description;
        if listed == 0 {
            return Err(description.error("it lists no tests; add some"));
        }
        match self.element.text_of("test-count") {
            Some(stated) if stated.parse() != Ok(listed) => Err(description.error(&format!(
                "<test-count> is {stated}, but <tests> lists {listed}; make them agree"
            ))),
            _ => Ok(()),
        }
    }

    fn case(
        &self,
        test: &Element,
        number: usize,
        shares_command: bool,
        record: &Record,
    ) -> Result<Case> {
        let description = self.description;
        let input = description.numbered(self.element, "input-path-pattern", number)?;
        let answer = description.numbered(self.element, "answer-path-pattern", number)?;
        let has_input = is_stored(&input, record)?;
        let has_answer = is_stored(&answer, record)?;
        let mut recipe = None;
        if !has_input || !has_answer {
            recipe = Some(Arc::new(Recipe {
                input: match has_input {
                    true => Origin::StoredText(input.clone()),
                    false => self.input_origin(test, &input, number, shares_command)?,
                },
                answer: match has_answer {
                    true => Origin::StoredText(answer.clone()),
                    false => self.answer_origin(&answer)?,
                },
                input_sha256: None,
                answer_sha256: None,
            }));
        }
        let options = group_options(self.element.attribute("name"), test.attribute("group"));
        Ok(Case {
            name: format!("{number:02}"),
            input,
            answer: Some(answer),
            options: Some(Arc::new(options)),
            recipe,
            ..Case::default()
        })
    }

    fn input_origin(
        &self,
        test: &Element,
        input: &Path,
        number: usize,
        shares_command: bool,
    ) -> Result<Origin> {
        let words = split(test.attribute("cmd").unwrap_or_default());
        let Some((generator, arguments)) = words.split_first() else {
            return Err(self.description.error(&format!(
                "test {number} has no generator's command, and {} is missing; add that file",
                text::path(input)
            )));
        };
        let mut input_files = Vec::new();
        if let Some(file) = test.attribute("from-file") {
            // The generator's folder is not the package's, but the name must stay inside it too.
            self.description.path(file)?;
            input_files.extend(["", "0", "00"].map(|zeros| format!("{zeros}{file}")));
        } else if shares_command {
            input_files.extend(["", "0", "00"].map(|zeros| format!("{zeros}{number}")));
        }
        // A testlib generator takes its seed from all its arguments, so one more changes it.
        let unseeded = [arguments, &[GeneratorCall::SEED.to_owned()]].concat();
        Ok(Origin::Generator(GeneratorCall {
            input_files,
            unseeded: Some(unseeded),
            ..GeneratorCall::new(self.programs.generator(generator)?, arguments.to_vec())
        }))
    }

    fn answer_origin(&self, answer: &Path) -> Result<Origin> {
        match self.reference {
            Some(reference) => Ok(Origin::Solution(reference.clone())),
            None => Err(self.description.error(&format!(
                "{} is missing, and no solution has the tag `main`, to write it; tag one",
                text::path(answer)
            ))),
        }
    }
}

/// Whether the package has the file as its own. One that `generate` wrote is only a copy, which
/// falls behind when the generator or the main solution is edited.
fn is_stored(file: &Path, record: &Record) -> Result<bool> {
    let is_noted = record.checksum(file).is_some();
    Ok(file.is_file() && !(is_noted && record.status(file)? == FileStatus::Unchanged))
}

/// Tells every validator which testset and group an input is in.
fn group_options(testset: Option<&str>, group: Option<&str>) -> CaseOptions {
    let mut arguments = Vec::new();
    for (flag, value) in [("--testset", testset), ("--group", group)] {
        if let Some(value) = value {
            arguments.extend([flag.to_owned(), value.to_owned()]);
        }
    }
    let mut validator_args = BTreeMap::new();
    validator_args.insert(String::new(), arguments);
    CaseOptions {
        validator_args,
        group: group.map(str::to_owned),
        ..CaseOptions::default()
    }
}

/// A generator's seed comes from its arguments, so nothing but double quotes is interpreted.
fn split(command: &str) -> Vec<String> {
    if command.contains('"')
        && let Some(words) = shlex::split(command)
    {
        return words;
    }
    command.split_whitespace().map(str::to_owned).collect()
}

/// The tests that the package has for its own validator and checker.
pub fn counterexamples(description: &Description<'_>) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for testset in description.root.all("assets/validators/validator/testset") {
        examples.extend(validator_tests(description, testset)?);
    }
    for testset in description.root.all("assets/checker/testset") {
        examples.extend(checker_tests(description, testset)?);
    }
    Ok(examples)
}

fn validator_tests(
    description: &Description<'_>,
    testset: &Element,
) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for (number, test) in (1..).zip(testset.all("tests/test")) {
        if test.attribute("verdict") != Some("invalid") {
            continue;
        }
        let options = group_options(test.attribute("testset"), test.attribute("group"));
        let case = Case {
            name: format!("validator-tests/{number:02}"),
            input: description.numbered(testset, "input-path-pattern", number)?,
            options: Some(Arc::new(options)),
            ..Case::default()
        };
        let claim = Claim::InvalidInput;
        examples.push(Counterexample { case, claim });
    }
    Ok(examples)
}

fn checker_tests(description: &Description<'_>, testset: &Element) -> Result<Vec<Counterexample>> {
    let mut examples = Vec::new();
    for (number, test) in (1..).zip(testset.all("tests/test")) {
        let output = description.numbered(testset, "output-path-pattern", number)?;
        let claim = match test.attribute("verdict") {
            Some("ok") => Claim::ValidOutput(output),
            Some("wrong-answer" | "presentation-error") => Claim::InvalidOutput(output),
            _ => continue,
        };
        let case = Case {
            name: format!("checker-tests/{number:02}"),
            input: description.numbered(testset, "input-path-pattern", number)?,
            answer: Some(description.numbered(testset, "answer-path-pattern", number)?),
            ..Case::default()
        };
        examples.push(Counterexample { case, claim });
    }
    Ok(examples)
}
