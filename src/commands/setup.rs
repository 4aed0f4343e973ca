//! `usdt setup`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use usdt_harness::{Cache, Download, Error, Tools};

use super::doctor;
use crate::output::{Status, Stdout, complain, remark};
use crate::planning;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    planning: planning::Options,
    /// Also write the guests and tracers to a bundle, for another machine of this architecture
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// First take the guests and tracers in this bundle, which needs no apt
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<Status> {
    let (plan, cache) = options.planning.plan_for_this_machine()?;
    if let Some(file) = &options.import {
        let count = cache.import(file)?;
        remark(format_args!("entries imported from {}: {count}", file.display()));
    }
    if let Some(file) = &options.export {
        let has_folder = std::path::absolute(file)?.parent().is_some_and(|folder| folder.is_dir());
        ensure!(has_folder, "cannot write {}: its folder does not exist", file.display());
        let downloads = plan.portable_downloads();
        for download in &downloads {
            if let Some(missing) = download.missing(&cache).filter(|_| !download.can_start()) {
                bail!("cannot export: {}", missing.explanation(&plan.setup_command()));
            }
        }
        fetch(downloads.iter(), &cache)?;
        cache.export(&downloads, file)?;
        remark(format_args!("entries exported to {}: {}", file.display(), downloads.len()));
    }
    let needs = Tools::new(&plan, &cache).requirements();
    let missing = needs.iter().filter_map(|need| need.state.as_ref().err());
    fetch(missing.flat_map(|missing| &missing.downloads), &cache)?;
    let needs = Tools::new(&plan, &cache).requirements();
    let mut stdout = Stdout::new();
    needs.iter().try_for_each(|need| stdout.line(doctor::as_line(need, &plan)))?;
    stdout.flush()?;
    if needs.iter().any(|need| need.state.is_err()) {
        bail!("some tools are still missing; their lines above say how to get them");
    }
    Ok(Status::Well)
}

/// Fetches each that the cache lacks and that can be fetched here.
fn fetch<'a>(wanted: impl Iterator<Item = &'a Download>, cache: &Cache) -> Result<()> {
    let mut downloads = Vec::new();
    for download in wanted {
        if download.missing(cache).is_some()
            && download.can_start()
            && !downloads.contains(&download)
        {
            downloads.push(download);
        }
    }
    // One download that fails should not cost the others.
    for (index, download) in downloads.iter().enumerate() {
        remark(format_args!("[{}/{}] fetching {download}", index + 1, downloads.len()));
        match download.fetch(cache) {
            Err(Error::Interrupted) => bail!(Error::Interrupted),
            Err(error) => complain(error),
            Ok(()) => {}
        }
    }
    Ok(())
}
