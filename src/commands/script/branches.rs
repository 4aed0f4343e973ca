//! Joins the bodies of a probe's sites in one clause, which tells them apart by the address that fired.

use usdt_notes::{Architecture, ProbeFile, Site};

use super::lines::indented;

/// Loading moves a file by whole pages, and no page is smaller than this.
const PAGE: u64 = 0x1000;
/// How far a tracer may change the code at a site.
const LONGEST_NOP: u64 = 16;

/// `bodies` has the lines for each of `sites`.
pub fn join(
    file: &ProbeFile<'_>,
    architecture: Architecture,
    sites: &[Site<'_>],
    bodies: Vec<Vec<String>>,
) -> Result<Vec<String>, String> {
    let mut branches: Vec<(Vec<String>, Vec<u64>)> = Vec::new();
    for (site, body) in sites.iter().zip(bodies) {
        match branches.iter_mut().find(|(known, _)| *known == body) {
            Some((_, addresses)) => addresses.push(site.address),
            None => branches.push((body, vec![site.address])),
        }
    }
    // The branch with the most sites comes last, where it needs no test.
    branches.sort_by_key(|(_, addresses)| addresses.len());
    let Some((last, _)) = branches.last().cloned() else { return Ok(Vec::new()) };
    let mut lines = Vec::new();
    for (index, (body, addresses)) in branches.iter().enumerate().take(branches.len() - 1) {
        let later =
            Vec::from_iter(branches[index + 1..].iter().flat_map(|(_, others)| others).copied());
        let tests = addresses.iter().map(|&address| is_site(file, architecture, address, &later));
        let test = tests
            .collect::<Option<Vec<_>>>()
            .ok_or("two of its sites differ, and cannot be told apart")?;
        lines.push(format!(
            "{}if ({}) {{",
            if index == 0 { "" } else { "} else " },
            test.join(" || ")
        ));
        lines.extend(indented(body.clone()));
    }
    if lines.is_empty() {
        return Ok(last);
    }
    lines.push("} else {".to_owned());
    lines.extend(indented(last).chain(["}".to_owned()]));
    Ok(lines)
}

/// A test that holds at `address`, and at none of `others`.
fn is_site(
    file: &ProbeFile<'_>,
    architecture: Architecture,
    address: u64,
    others: &[u64],
) -> Option<String> {
    let (here, within) = (architecture.site_in_bpftrace(), address % PAGE);
    let mut test = format!("({here} & {:#x}) == {within:#x}", PAGE - 1);
    for &other in others.iter().filter(|&other| other % PAGE == within) {
        // The site's own page is in memory, as BPF needs it to be.
        let word =
            |at| Some(architecture.byte_order().decode(file.code_at(at)?.first_chunk::<4>()?));
        let is_patched = |at: u64| {
            file.sites()
                .flatten()
                .any(|site| (at.saturating_sub(LONGEST_NOP)..at + 4).contains(&site.address))
        };
        let (offset, value) = (0..PAGE).step_by(4).find_map(|offset| {
            let [own, theirs] = [address, other].map(|site| site - within + offset);
            let differs = word(own)? != word(theirs)? && !is_patched(own) && !is_patched(theirs);
            Some((offset, word(own)?)).filter(|_| differs)
        })?;
        test += &format!(
            " && (uint64)*(uint32 *)uptr({here} - {within} + {offset}) == (uint64){value:#x}"
        );
    }
    Some(test)
}
