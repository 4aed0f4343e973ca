//! Builds a program, or takes it from the cache, and checks its notes and code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;

use super::keys;
use super::prepared::PreparedCell;
use super::session::Session;
use crate::base::digest::{Fingerprint, digest};
use crate::base::error::{At, Result};
use crate::base::files::write_program;
use crate::build::{Build, LOG, read_notes};
use crate::case::Kind;
use crate::judge;
use crate::model::{Notes, Problem, Program, Times};

/// A program and the cells that share it.
pub(super) struct Built<'a> {
    pub cells: &'a [PreparedCell<'a>],
    pub program: Program,
    pub notes: Notes,
    /// How it has fared so far.
    pub state: Result<(), Problem>,
    /// The files that it was made from, if all are known.
    pub inputs: Option<BTreeSet<PathBuf>>,
    pub times: Times,
}

/// Each file of a program with its length, in the order in which the cache has their contents.
type Contents = Vec<(String, usize)>;

impl<'a> Built<'a> {
    pub fn new(session: &Session<'_>, cells: &'a [PreparedCell<'a>]) -> Self {
        let PreparedCell { cell, directives, .. } = &cells[0];
        let name = format!("{}-{}-{}-{}", cell.program, cell.arch, cell.compiler.name, cell.opt);
        let own_timeout = directives
            .iter()
            .rev()
            .find_map(|d| if let Kind::Timeout(limit) = d.kind { Some(limit) } else { None });
        let program = Program {
            folder: session.scratch.join(name),
            files: Vec::new(),
            digest: String::new(),
            deadline: own_timeout.unwrap_or(session.tools.plan.timeouts.run),
        };
        let mut built = Self {
            cells,
            program,
            notes: Notes::default(),
            state: Ok(()),
            inputs: None,
            times: Times::default(),
        };
        let (_core, start) = (session.cores.take(), Instant::now());
        let made = built.make(session);
        built.times.build = start.elapsed();
        built.state = made.and_then(|()| built.inspect());
        built.times.note = start.elapsed() - built.times.build;
        built
    }

    fn make(&mut self, session: &Session<'_>) -> Result<(), Problem> {
        let (first, folder) = (&self.cells[0], self.program.folder.clone());
        let key = keys::build(first.cell, &first.tools);
        let (contents, bytes): (Contents, _) = match session.results.get::<Contents>(&key) {
            Some(found) => {
                let mut rest = &found.payload[..];
                for (name, length) in &found.value {
                    write_program(
                        &folder.join(name),
                        rest.split_off(..*length).unwrap_or_default(),
                    )?;
                }
                self.inputs = Some(found.inputs);
                (found.value, found.payload)
            }
            None => self.compile(session)?,
        };
        let (files, log) = contents.split_at(contents.len() - 1);
        self.program.files = files.iter().map(|(name, _)| name.clone()).collect();
        self.program.digest = Fingerprint::default()
            .list("names", &self.program.files)
            .field("contents", digest(&bytes[..bytes.len() - log[0].1]))
            .finish();
        Ok(())
    }

    /// Returns the files that are loaded at run time, and then the log.
    fn compile(&mut self, session: &Session<'_>) -> Result<(Contents, Vec<u8>), Problem> {
        let PreparedCell { cell, tools, directives, .. } = &self.cells[0];
        let build = Build {
            case: &cell.case,
            directives,
            toolchain: &tools.toolchain,
            extras: &tools.extras,
            opt: cell.opt,
            setting: &cell.setting,
            support: &session.support,
            folder: &self.program.folder,
            deadline: session.tools.plan.timeouts.build,
        };
        let (mut contents, mut bytes) = (Contents::new(), Vec::new());
        for name in build.run()?.into_iter().chain([LOG.to_owned()]) {
            let path = self.program.folder.join(&name);
            let file = std::fs::read(&path).at(path)?;
            contents.push((name, file.len()));
            bytes.extend(file);
        }
        self.inputs = session.results.is_in_use().then(|| build.inputs(&session.scratch)).flatten();
        if let Some(inputs) = &mut self.inputs {
            let linker = tools.extras.linker().map(PathBuf::from);
            for programs in [tools.toolchain.programs().to_vec(), Vec::from_iter(linker)] {
                inputs.extend(session.files_of(programs).iter().cloned());
            }
            session.results.put(&keys::build(cell, tools), inputs.clone(), &contents, &bytes);
        }
        Ok((contents, bytes))
    }

    fn inspect(&mut self) -> Result<(), Problem> {
        let PreparedCell { tools, directives, .. } = &self.cells[0];
        self.notes = read_notes(&self.program)?;
        judge::check_notes(directives, &self.notes)?;
        let files: Vec<_> =
            self.program.files.iter().map(|file| self.program.folder.join(file)).collect();
        let mut code = BTreeMap::new();
        for directive in directives {
            if let Kind::Code(function, _) = &directive.kind {
                code.insert(function.as_str(), tools.extras.disassemble(&files, function)?);
            }
        }
        judge::check_code(directives, &code)
    }
}
