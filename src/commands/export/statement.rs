//! Adds the statement in each language, and the files that go with it.
//!
//! The problem's statement files are sorted into documents, each with a language and a form, and
//! other files such as pictures. Each language gets one document, in LaTeX if it can be converted,
//! since every tool for packages reads that. DOMjudge also gets the one file that it shows to
//! teams.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::package::{Contents, Export, Package};
use super::{Format, code, latex, names};
use crate::model::{Problem, Result, fail};
use crate::text::{self, file_name, file_stem};

const ENGLISH: &str = "en";
/// Polygon names the folder of a statement for its language.
const LANGUAGES: &str = "arabic ar,armenian hy,azerbaijani az,belarusian be,bengali bn,\
    bulgarian bg,chinese zh,croatian hr,czech cs,danish da,dutch nl,english en,estonian et,\
    finnish fi,french fr,georgian ka,german de,greek el,hebrew he,hindi hi,hungarian hu,\
    indonesian id,italian it,japanese ja,kazakh kk,korean ko,kyrgyz ky,latvian lv,lithuanian lt,\
    mongolian mn,norwegian no,persian fa,polish pl,portuguese pt,romanian ro,russian ru,\
    serbian sr,slovak sk,slovenian sl,spanish es,swedish sv,tajik tg,thai th,turkish tr,\
    ukrainian uk,uzbek uz,vietnamese vi";
/// The forms that a statement may come in. A package holds the first that it can, in this order.
const FORMS: [&str; 5] = ["tex", "md", "pdf", "txt", "html"];
/// The forms that DOMjudge can show, the best first. It shows Markdown as plain text.
const SHOWN_FORMS: [&str; 4] = ["pdf", "html", "txt", "md"];

const PICTURES: [&str; 5] = ["png", "jpg", "jpeg", "pdf", "svg"];

pub struct Titles {
    pub main: String,
    pub by_language: BTreeMap<String, String>,
}

/// The statement in one language and one form.
struct Document<'a> {
    path: &'a Path,
    language: String,
    form: &'static str,
}

pub fn add(export: &Export<'_>, package: &mut Package) -> Result<Titles> {
    let problem = export.problem;
    let folder = if export.format.is_kattis() {
        "statement"
    } else {
        "problem_statement"
    };
    let (documents, others) = sort_files(&problem.home.statement)?;
    let mut own_titles = BTreeMap::new();
    // These are added last, since they print the titles.
    let mut in_latex = BTreeMap::new();
    for document in &documents {
        let language = &document.language;
        if own_titles.contains_key(language) || document.form == "html" {
            continue;
        }
        let (mut body, title) = convert(document, export.format)?;
        if let Body::Latex(text) | Body::Markdown(text) = &mut body {
            add_pictures(text, document, export.format, folder, package)?;
        }
        let name = format!("problem.{language}");
        if export.format == Format::Kattis2025 && !matches!(body, Body::Latex(_)) {
            package.warnings.push(format!(
                "{} is not converted to LaTeX, which is all that BAPCtools reads",
                text::path(document.path)
            ));
        }
        match body {
            Body::Latex(latex) => _ = in_latex.insert(language.clone(), latex),
            Body::Markdown(markdown) => package.add_bytes(format!("{folder}/{name}.md"), markdown),
            // Kattis makes the PDF itself, and takes none.
            Body::Pdf if export.format == Format::Kattis2023 => {
                package.add_copy(format!("attachments/{name}.pdf"), document.path, false);
                let pointer = format!("The statement is in the attached file {name}.pdf.\n");
                in_latex.insert(language.clone(), pointer);
            }
            Body::Pdf => package.add_copy(format!("{folder}/{name}.pdf"), document.path, false),
        }
        own_titles.insert(language.clone(), title);
        for other in others.iter().filter(|other| document.uses(other)) {
            add_companion(folder, other, package)?;
        }
    }
    let shown = match export.format {
        Format::Kattis2023 | Format::Kattis2025 => None,
        Format::Domjudge => add_shown(&documents, &others, package)?,
    };
    for document in &documents {
        if !own_titles.contains_key(&document.language) && shown != Some(document.path) {
            package.losses.push(format!(
                "{} is in HTML; write it in Markdown, LaTeX or PDF",
                text::path(document.path)
            ));
        }
    }
    if own_titles.is_empty() && export.format.is_kattis() {
        package.warnings.push(format!(
            "there is no statement, so the package has a blank one; write {}",
            text::path(&problem.home.folder.join("statement.md"))
        ));
        let blank = "This problem has no statement.\n".to_owned();
        in_latex.insert(ENGLISH.to_owned(), blank);
        own_titles.insert(ENGLISH.to_owned(), None);
    }
    let titles = titles(problem, own_titles);
    for (language, latex) in in_latex {
        // In 2025-09 an empty title stands for the one in `problem.yaml`.
        let title = match export.format {
            Format::Kattis2025 => "",
            _ => &titles.by_language[&language],
        };
        let name = format!("{folder}/problem.{language}.tex");
        package.add_bytes(name, latex::named(&latex, title));
    }
    Ok(titles)
}

fn titles(problem: &Problem, own_titles: BTreeMap<String, Option<String>>) -> Titles {
    let english = own_titles.get(ENGLISH).into_iter();
    let first = english.chain(own_titles.values()).flatten().next();
    let main = problem.home.title.as_ref().or(first).cloned();
    let main = main.unwrap_or_else(|| file_name(Path::new(&problem.name)));
    let mut by_language = BTreeMap::new();
    for (language, title) in own_titles {
        by_language.insert(language, title.unwrap_or_else(|| main.clone()));
    }
    Titles { main, by_language }
}

/// The documents, in the order of [`FORMS`], and the other files.
fn sort_files(files: &[PathBuf]) -> Result<(Vec<Document<'_>>, Vec<&Path>)> {
    let mut documents = Vec::new();
    let mut others = Vec::new();
    let is_alone = files.iter().filter_map(|path| form_of(path)).count() == 1;
    for path in files {
        let stem = file_stem(path);
        let (first_word, suffix) = stem.split_once('.').unwrap_or((&stem, ""));
        let is_statement = ["statement", "problem"].contains(&first_word.to_lowercase().as_str());
        let language = match form_of(path) {
            Some(_) if is_statement && suffix.is_empty() => Some(language_of_folder(path)?),
            Some(_) if is_statement => language_code(suffix),
            Some("md" | "tex") if is_code(&stem) && stem.len() != 3 => Some(stem.clone()),
            Some(_) if is_alone => Some(ENGLISH.to_owned()),
            _ => None,
        };
        match language.zip(form_of(path)) {
            Some((language, form)) => documents.push(Document {
                path,
                language,
                form,
            }),
            None => others.push(path.as_path()),
        }
    }
    if let Some(path) = others.first().filter(|_| documents.is_empty()) {
        fail!(
            "it is not clear whether {} is the statement; name that statement.md, statement.tex or statement.pdf",
            text::path(path)
        );
    }
    documents.sort_by_cached_key(|document| FORMS.iter().position(|form| *form == document.form));
    Ok((documents, others))
}

fn form_of(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    FORMS
        .into_iter()
        .find(|form| extension.eq_ignore_ascii_case(form))
}

/// Whether `word` looks like `de`, `fil` or `pt-BR`.
fn is_code(word: &str) -> bool {
    let (language, country) = word.split_once('-').unwrap_or((word, "XX"));
    (2..=3).contains(&language.len())
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && country.len() == 2
        && country.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn language_code(word: &str) -> Option<String> {
    let mut languages = LANGUAGES.split(',').filter_map(|pair| pair.split_once(' '));
    match languages.find(|(name, _)| name.eq_ignore_ascii_case(word)) {
        Some((_, code)) => Some(code.to_owned()),
        None => is_code(word).then(|| word.to_owned()),
    }
}

/// In a folder `statements`, each language has a folder. Any other statement is in English.
fn language_of_folder(path: &Path) -> Result<String> {
    let mut above = path.ancestors().skip(2).take(2);
    if !above.any(|folder| folder.ends_with("statements")) {
        return Ok(ENGLISH.to_owned());
    }
    let folder = path.parent().unwrap_or(path);
    match language_code(&file_name(folder)) {
        Some(code) => Ok(code),
        None => fail!(
            "the runner has no code for the language of {}; name that folder by the code, such as `en`",
            text::path(folder)
        ),
    }
}

impl Document<'_> {
    /// Whether `other` may be one of its pictures or parts.
    fn uses(&self, other: &Path) -> bool {
        self.form != "pdf" && self.path.parent().is_some_and(|own| other.starts_with(own))
    }
}

/// A document in the form that the package has it in.
enum Body {
    Latex(String),
    Markdown(String),
    Pdf,
}

/// Also returns the title that the document gives.
fn convert(document: &Document<'_>, format: Format) -> Result<(Body, Option<String>)> {
    if document.form == "pdf" {
        return Ok((Body::Pdf, None));
    }
    let mut bytes = code::read(document.path)?;
    text::end_last_line(&mut bytes);
    let Ok(mut text) = String::from_utf8(bytes) else {
        fail!(
            "{} is not UTF-8; save it as that",
            text::path(document.path)
        );
    };
    let mut title = None;
    let latex = match document.form {
        "txt" => latex::verbatim(&text),
        "md" => {
            // The judge puts the title above the statement itself.
            let heading = text.trim_start().strip_prefix("# ");
            if let Some((heading, body)) = heading.and_then(|rest| rest.split_once('\n')) {
                title = Some(heading.trim().to_owned());
                text = body.trim_start_matches('\n').to_owned();
            }
            latex::from_markdown(&text)
        }
        _ => {
            let converted = latex::from_polygon(&text, format == Format::Kattis2025);
            let converted = converted.unwrap_or_else(|| text.clone());
            title = latex::plain_title(&converted);
            Some(converted)
        }
    };
    if let Some(latex) = latex {
        return Ok((Body::Latex(latex), title));
    }
    if document.form == "txt" {
        text = text.lines().map(|line| format!("    {line}\n")).collect();
    }
    Ok((Body::Markdown(text), title))
}

/// Adds the pictures that `text` shows, and makes it name them as they lie in the package.
fn add_pictures(
    text: &mut String,
    document: &Document<'_>,
    format: Format,
    folder: &str,
    package: &mut Package,
) -> Result<()> {
    let home = document.path.parent().unwrap_or(document.path);
    for target in latex::pictures(text) {
        let name = file_name(Path::new(&target));
        *text = text.replace(&format!("{{{target}}}"), &format!("{{{name}}}"));
        *text = text.replace(&format!("]({target}"), &format!("]({name}"));
        // LaTeX adds the extension if there is none.
        let written = home.join(&target);
        let mut files = vec![written.clone()];
        files.extend(PICTURES.map(|extension| written.with_extension(extension)));
        let extension_of = |file: &PathBuf| Some(file.extension()?.to_str()?.to_lowercase());
        let is_picture = |file: &&PathBuf| {
            file.is_file() && extension_of(file).is_some_and(|it| PICTURES.contains(&it.as_str()))
        };
        let Some(file) = files.iter().find(is_picture) else {
            continue;
        };
        if format == Format::Kattis2023 && extension_of(file).is_some_and(|it| it == "svg") {
            let shown = text::path(file);
            fail!("Kattis cannot show {shown}; save it as PNG, and name that in the statement");
        }
        add_companion(folder, file, package)?;
    }
    Ok(())
}

/// The statements of all languages share one folder, and each may bring the same picture.
fn add_companion(folder: &str, path: &Path, package: &mut Package) -> Result<()> {
    let name = file_name(path);
    let shown = text::path(path);
    if !names::is_valid(&name) {
        let loss = format!("{shown} has a name that a judge ignores");
        package.losses.push(loss);
        return Ok(());
    }
    let place = format!("{folder}/{name}");
    match package.files.get(&place) {
        Some(Contents::Copy { path: known, .. }) if code::read(known)? == code::read(path)? => {}
        Some(_) => package.losses.push(format!(
            "{shown} has the name of another language's picture, and differs from it"
        )),
        None => package.add_copy(place, path, false),
    }
    Ok(())
}

/// Adds the one file that DOMjudge shows, and returns the document that it is made from.
fn add_shown<'a>(
    documents: &[Document<'a>],
    others: &[&Path],
    package: &mut Package,
) -> Result<Option<&'a Path>> {
    let rank = |document: &Document<'_>| SHOWN_FORMS.iter().position(|form| *form == document.form);
    let candidates = documents.iter().filter(|document| rank(document).is_some());
    let best = candidates.min_by_key(|document| (document.language != ENGLISH, rank(document)));
    let Some(document) = best else {
        let warning = "DOMjudge will show no statement, since there is none in PDF, HTML, Markdown or plain text";
        package.warnings.push(warning.to_owned());
        return Ok(None);
    };
    if others.iter().any(|other| document.uses(other)) {
        package.warnings.push(format!(
            "DOMjudge will show {} without its pictures; add the statement as a PDF",
            text::path(document.path)
        ));
    }
    match document.form {
        "pdf" => package.add_copy("problem.pdf".to_owned(), document.path, false),
        "html" => package.add_bytes("problem.html".to_owned(), code::read(document.path)?),
        _ => package.add_bytes("problem.txt".to_owned(), code::read(document.path)?),
    }
    Ok(Some(document.path))
}
