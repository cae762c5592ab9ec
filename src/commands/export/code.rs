//! Finds all the code of each program, since a judge has nothing but the package.

use std::path::{Path, PathBuf};

use super::package::{Code, Codes};
use crate::build::Built;
use crate::build::one_file::{Draft, Kept, Original};
use crate::engine::{BuildRequest, Engine};
use crate::model::{Problem, Result, Source, fail};
use crate::text;

pub fn gather<'a>(engine: &Engine, problem: &'a Problem) -> Result<Codes<'a>> {
    let mut requests: Vec<BuildRequest<'a>> = BuildRequest::for_judging(problem).collect();
    requests.extend(BuildRequest::for_validating(problem));
    requests.extend(BuildRequest::for_submissions(problem));
    // Only a build tells which other files a lone source uses.
    let is_lone = |request: &BuildRequest<'_>| matches!(request.source, Source::File(_));
    let programs = engine.build(requests.iter().copied().filter(is_lone));
    let languages = &problem.rules.toolchain.languages;
    let mut codes = Codes::new();
    for request in requests {
        let code = match request.source {
            Source::Files(files) => Code::of_file_set(files, languages)?,
            Source::Cargo(_) => one_file(engine, problem, request.source)?,
            Source::File(path) => {
                let mut used = dependencies(path, programs.get(request)?)?;
                used.retain(|file| file != path && file.is_file());
                if used.iter().all(|file| can_lie_beside(path, file)) {
                    Code::of_file(path, &Vec::from_iter(&used), languages)?
                } else {
                    one_file(engine, problem, request.source)?
                }
            }
        };
        codes.insert(request.source, code);
    }
    Ok(codes)
}

fn dependencies(path: &Path, built: Built) -> Result<Vec<PathBuf>> {
    match built {
        Built::Ready(program) => Ok(program.dependencies.clone()),
        Built::Failed(message) => fail!("{} does not compile:\n{message}", text::path(path)),
        // The judge may have the toolchain that this machine lacks.
        Built::Unsupported(_) => Ok(Vec::new()),
    }
}

/// Judges give `rustc` every file of a folder, and it takes only one.
fn can_lie_beside(source: &Path, file: &Path) -> bool {
    file.parent() == source.parent() && file.extension().is_none_or(|extension| extension != "rs")
}

fn one_file(engine: &Engine, problem: &Problem, source: &Source) -> Result<Code> {
    let languages = &problem.rules.toolchain.languages;
    let original = Original::of(source, languages)?;
    let worker = &mut engine.pool().alone();
    let code = Draft::of(&original, &Kept::new(&[]), engine.builder(), worker)?.code;
    let extension = original.language.extensions().next();
    let stem = text::file_stem(source.path());
    let name = format!("{stem}.{}", extension.unwrap_or_default());
    Ok(Code::of_text(&name, code, languages))
}
