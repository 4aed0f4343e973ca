//! `usdt setup`

use anyhow::{Result, bail};
use usdt_harness::{Download, Error, Tools};

use super::doctor;
use crate::output::{Status, Stdout, complain};
use crate::planning;

pub fn run(options: &planning::Options) -> Result<Status> {
    let (plan, cache) = options.plan()?;
    let mut downloads: Vec<Download> = Vec::new();
    for missing in
        Tools::new(&plan, &cache).requirements().into_iter().filter_map(|need| need.state.err())
    {
        for download in missing.downloads {
            if download.can_start() && !downloads.contains(&download) {
                downloads.push(download);
            }
        }
    }
    // One download that fails should not cost the others.
    for (index, download) in downloads.iter().enumerate() {
        eprintln!("[{}/{}] fetching {download}", index + 1, downloads.len());
        match download.fetch(&cache) {
            Err(Error::Interrupted) => bail!(Error::Interrupted),
            Err(error) => complain(error),
            Ok(()) => {}
        }
    }
    let needs = Tools::new(&plan, &cache).requirements();
    let mut stdout = Stdout::new();
    needs.iter().try_for_each(|need| stdout.line(doctor::as_line(need, &plan)))?;
    stdout.flush()?;
    if needs.iter().any(|need| need.state.is_err()) {
        bail!("some tools are still missing; their lines above say how to get them");
    }
    Ok(Status::Well)
}
