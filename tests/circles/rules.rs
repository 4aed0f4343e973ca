//! Follows each path to the module that defines its item, and judges the dependencies.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::modules::{Modules, Segments};

/// Imports may name each other without end, as `use log::log;` does.
const LONGEST_CHAIN: usize = 8;

/// Where a path leads.
struct Target {
    /// The module that defines the item, or that the path names.
    module: Segments,
    is_module: bool,
    goes_through_root: bool,
}

/// For each module, the siblings that it depends on, each with the first cause.
type Dependencies = BTreeMap<Segments, BTreeMap<Segments, String>>;

pub fn faults(modules: &Modules) -> Vec<String> {
    let (mut faults, mut dependencies) = (BTreeSet::new(), Dependencies::new());
    for (name, module) in modules.0.iter().filter(|(name, _)| !name.is_empty()) {
        let imports = module.imports.iter().map(|(_, path)| path).chain(&module.globs);
        let mentions = module.mentions.iter().map(|path| (path, false));
        for (path, is_import) in imports.map(|path| (path, true)).chain(mentions) {
            let Some(target) = resolve(modules, name, path, LONGEST_CHAIN) else { continue };
            // In code, a module's bare name is that of a variable or a field.
            if target.is_module && !is_import {
                continue;
            }
            let cause = format!("{} names {}", name.join("::"), path.join("::"));
            // A name that the module has imported is reported with the import.
            let is_new = is_import || module.imports.iter().all(|(known, _)| *known != path[0]);
            if is_new && (target.goes_through_root || target.module.is_empty()) {
                faults.insert(format!("{cause}, which goes through the crate's root"));
            }
            let shared = name.iter().zip(&target.module).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (name.get(..=shared), target.module.get(..=shared)) {
                if is_new && to == ["released"] {
                    faults.insert(format!("{cause}, which only the crate's root may need"));
                }
                dependencies.entry(from.to_vec()).or_default().entry(to.to_vec()).or_insert(cause);
            }
        }
    }
    faults.into_iter().chain(circles(&dependencies)).collect()
}

/// `None` if `path`, as written in the module `from`, leads out of the crate or to a local name.
fn resolve(modules: &Modules, from: &[String], path: &[String], steps: usize) -> Option<Target> {
    let mut target = Target { module: from.to_vec(), is_module: true, goes_through_root: false };
    for (index, segment) in path.iter().enumerate() {
        match segment.as_str() {
            _ if !target.is_module => break,
            "crate" => target.module.clear(),
            "super" => drop(target.module.pop()),
            "self" => {}
            _ => match look_up(modules, &target.module, segment, steps) {
                Some(found) => {
                    let goes_through_root = target.goes_through_root || found.goes_through_root;
                    target = Target { goes_through_root, ..found };
                }
                None if index == 0 => return None,
                // A macro has defined it there, or it is another crate's.
                None => target.is_module = false,
            },
        }
    }
    Some(target)
}

fn look_up(modules: &Modules, within: &[String], name: &str, steps: usize) -> Option<Target> {
    let child = [within, &[name.to_owned()]].concat();
    if modules.0.contains_key(&child) {
        return Some(Target { module: child, is_module: true, goes_through_root: false });
    }
    let module = &modules.0[within];
    if module.defined.contains(name) {
        return Some(Target {
            module: within.to_vec(),
            is_module: false,
            goes_through_root: false,
        });
    }
    let steps = steps.checked_sub(1)?;
    let found = match module.imports.iter().find(|(imported, _)| imported == name) {
        Some((_, path)) => resolve(modules, within, path, steps)?,
        None => module.globs.iter().find_map(|glob| {
            let source = resolve(modules, within, glob, steps).filter(|found| found.is_module)?;
            look_up(modules, &source.module, name, steps)
        })?,
    };
    Some(Target { goes_through_root: found.goes_through_root || within.is_empty(), ..found })
}

/// The shortest circle through each module that is in none of those printed before.
fn circles(dependencies: &Dependencies) -> Vec<String> {
    let (mut printed, mut texts) = (BTreeSet::new(), Vec::new());
    for start in dependencies.keys() {
        if printed.contains(start) {
            continue;
        }
        let Some(circle) = shortest_circle(dependencies, start) else { continue };
        let names = Vec::from_iter(circle.iter().map(|module| module.join("::")));
        let mut text = format!("there is a circle: {}", names.join(" -> "));
        for step in circle.windows(2) {
            text += &format!("\n    {}", dependencies[step[0]][step[1]]);
        }
        texts.push(text);
        printed.extend(circle);
    }
    texts
}

/// The modules in order, with `start` at both ends.
fn shortest_circle<'a>(all: &'a Dependencies, start: &'a Segments) -> Option<Vec<&'a Segments>> {
    let (mut routes, mut reached) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(route) = routes.pop_front() {
        for next in all.get(route[route.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&route[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if reached.insert(next) {
                routes.push_back(longer);
            }
        }
    }
    None
}
