//! A tool that is not there, and how to get it.

use std::path::PathBuf;

use usdt_notes::Architecture;

use super::cache::Cache;
use super::download::{Download, Recipe, has_apt};
use crate::base::text::shell_line;

/// Something that a cell needs and this machine lacks.
#[derive(Clone, Debug, Default)]
pub struct Missing {
    /// What is wrong.
    pub problem: String,
    /// Debian packages to install first.
    pub packages: Vec<String>,
    /// What `usdt setup` would fetch.
    pub downloads: Vec<Download>,
    /// What else to do, where neither helps.
    pub advice: Option<String>,
}

impl Missing {
    pub(crate) fn package(what: &str, package: impl Into<String>) -> Self {
        Self {
            problem: format!("{what} is not installed"),
            packages: vec![package.into()],
            ..Self::default()
        }
    }

    pub(crate) fn advice(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { problem: problem.into(), advice: Some(advice.into()), ..Self::default() }
    }

    pub(crate) fn download(download: Download) -> Self {
        let mut missing = Self { problem: format!("{download} is not set up"), ..Self::default() };
        for (program, package) in download.lacking() {
            match package {
                Some(package) => missing.packages.push(package.to_owned()),
                None => missing.advice = Some(format!("install {program}")),
            }
        }
        missing.downloads.push(download);
        missing
    }

    /// Both results, or all that either lacks.
    pub(crate) fn both<A, B>(a: Result<A, Self>, b: Result<B, Self>) -> Result<(A, B), Self> {
        match (a, b) {
            (Ok(a), Ok(b)) => Ok((a, b)),
            (Err(a), Err(b)) => Err(a.and(b)),
            (Err(missing), _) | (_, Err(missing)) => Err(missing),
        }
    }

    fn and(mut self, other: Self) -> Self {
        for problem in other.problem.split("; ") {
            if !self.problem.split("; ").any(|known| known == problem) {
                self.problem += &format!("; {problem}");
            }
        }
        self.packages.extend(other.packages);
        self.packages.sort();
        self.packages.dedup();
        self.downloads.extend(other.downloads);
        self.advice = self.advice.or(other.advice);
        self
    }

    /// What is wrong and how to mend it, in one line.
    pub fn explanation(&self, setup: &str) -> String {
        format!("{}: {}", self.problem, self.remedy(setup))
    }

    /// The steps that supply it. `setup` is the `usdt setup` command for the plan at hand.
    pub fn remedy(&self, setup: &str) -> String {
        let mut packages: Vec<_> = self.packages.iter().map(String::as_str).collect();
        let install;
        let mut fetch = format!("run `{setup}`");
        if has_apt() {
            install = format!("run `sudo apt-get install {}`", shell_line(&packages));
        } else {
            // Debian's packages come in a bundle, so the tools that would fetch them are no use.
            let for_fetching = || self.downloads.iter().flat_map(Download::lacking);
            packages.retain(|&package| for_fetching().all(|(_, one)| one != Some(package)));
            install =
                format!("install your system's packages for Debian's {}", shell_line(&packages));
            if self.downloads.iter().any(Download::is_debians) {
                fetch = format!(
                    "run `{setup} --export FILE` on Debian or Ubuntu, then `{setup} --import FILE` here"
                );
            }
        }
        let steps = [
            self.advice.clone(),
            (!packages.is_empty()).then_some(install),
            (!self.downloads.is_empty()).then_some(fetch),
        ];
        steps.into_iter().flatten().collect::<Vec<_>>().join(", then ")
    }
}

impl Download {
    /// What it takes to get it, unless the cache has it.
    pub fn missing(&self, cache: &Cache) -> Option<Missing> {
        self.0.clone().locate(cache).err()
    }
}

impl Recipe {
    /// The folder of the cache that holds the result.
    pub fn locate(self, cache: &Cache) -> Result<PathBuf, Missing> {
        let entry = self.entry(cache);
        if entry.is_filled() { Ok(entry.folder) } else { Err(Missing::download(Download(self))) }
    }
}

/// The architecture for which to fetch `tool`.
pub(crate) fn host_architecture(tool: &str) -> Result<Architecture, Missing> {
    Architecture::host().ok_or_else(|| {
        Missing::advice(
            format!("there is no {tool} to fetch for this host"),
            "use an x86_64 or arm64 one",
        )
    })
}
