//! Which settings of the minor axes a case is built with.

use std::collections::{BTreeMap, BTreeSet};

use crate::case::{Case, Facts, Kind, Language, Library};
use crate::matrix::{Axis, Family, Setting};

/// Parts of flags with which a case takes its linking into its own hands.
const LINKING_FLAGS: [&str; 8] =
    ["lto", "static", "pie", "PIE", "-Wl,", "link-arg", "-fuse-ld", "relocation-model"];

pub(super) struct Settings {
    product: Vec<Setting>,
    is_pairwise: bool,
    covers: BTreeMap<Vec<Setting>, Vec<Setting>>,
}

impl Settings {
    /// An axis with no values keeps its default.
    pub fn new(values: &BTreeMap<Axis, Vec<String>>, is_pairwise: bool) -> Self {
        let mut product = vec![Setting::default()];
        for (&axis, values) in values.iter().filter(|(_, values)| !values.is_empty()) {
            let each = |setting: &Setting| {
                values.iter().map(|value| setting.with(axis, value)).collect::<Vec<_>>()
            };
            product = product.iter().flat_map(each).collect();
        }
        Self { product, is_pairwise, covers: BTreeMap::new() }
    }

    /// `applies` says whether a cell has anything to run.
    pub fn of(
        &mut self,
        case: &Case,
        facts: Facts<'_>,
        applies: impl Fn(&Setting) -> bool,
    ) -> Vec<Setting> {
        let kinds: Vec<_> =
            case.directives(facts).into_iter().map(|directive| &directive.kind).collect();
        let links_itself = kinds.iter().any(|kind| match kind {
            Kind::Flags(flags) => {
                flags.iter().any(|flag| LINKING_FLAGS.iter().any(|part| flag.contains(part)))
            }
            _ => matches!(kind, Kind::Linker(_) | Kind::Program(_)),
        });
        let respected = |setting: &Setting| match links_itself {
            true => Setting::default().with(Axis::Header, setting.get(Axis::Header)),
            false => setting.clone(),
        };
        let mut seen = BTreeSet::new();
        let fits = |setting: &Setting| {
            can_link(setting, case, &kinds, facts.family)
                && can_include(setting, case, &kinds)
                && applies(setting)
        };
        let all: Vec<_> = self
            .product
            .iter()
            .map(respected)
            .filter(|s| fits(s) && seen.insert(s.clone()))
            .collect();
        if !self.is_pairwise {
            return all;
        }
        self.covers.entry(all).or_insert_with_key(|all| pairwise(all)).clone()
    }
}

fn can_link(setting: &Setting, case: &Case, kinds: &[&Kind], family: Family) -> bool {
    let has = |wanted| {
        kinds.iter().any(|kind| matches!(kind, Kind::Library(library) if *library == wanted))
    };
    let [linker, pie, link, lto] =
        [Axis::Linker, Axis::Pie, Axis::Link, Axis::Lto].map(|axis| setting.get(axis));
    let is_rust = case.sources[0].language == Language::Rust;
    let is_static_pie = link == "static" && (pie == "yes" || is_rust && pie == "default");
    let impossible = [
        link != "dynamic" && has(Library::Shared),
        link == "shared" && (is_rust || has(Library::Static)),
        linker == "gold" && is_static_pie,
        // lld takes only LLVM's own intermediate code.
        lto == "yes" && linker == "lld" && family == Family::Gcc,
        lto == "yes" && (has(Library::Static) || family == Family::Rustc && !is_rust),
    ];
    !impossible.contains(&true)
}

fn can_include(setting: &Setting, case: &Case, kinds: &[&Kind]) -> bool {
    let Some(header) = setting.chosen(Axis::Header) else { return true };
    let is_ours_alone =
        kinds.iter().any(|kind| matches!(kind, Kind::Provider(_) | Kind::Program(_)));
    let sdt_lacks = case.sources.iter().any(|source| source.uses_explicit_semaphore);
    // A header beside the source comes before any that a flag could name.
    let has_its_own = case.sources[0].path.with_file_name("usdt.h").exists();
    !(case.has(Language::Rust) || has_its_own || is_ours_alone || header == "sdt" && sdt_lacks)
}

/// Few of `all`, among which is every pair of values that is in any. Each is the first that adds most.
fn pairwise(all: &[Setting]) -> Vec<Setting> {
    fn pairs(setting: &Setting) -> impl Iterator<Item = [(Axis, &str); 2]> {
        let axes = Axis::ALL.into_iter().flat_map(|a| Axis::ALL.map(|b| [a, b]));
        axes.filter(|[a, b]| a < b).map(|axes| axes.map(|axis| (axis, setting.get(axis))))
    }
    let (mut uncovered, mut cover): (BTreeSet<_>, _) =
        (all.iter().flat_map(pairs).collect(), Vec::new());
    while !uncovered.is_empty() {
        let gain =
            |setting: &&Setting| pairs(setting).filter(|pair| uncovered.contains(pair)).count();
        let Some(best) = all.iter().rev().max_by_key(gain) else { break };
        uncovered = &uncovered - &pairs(best).collect();
        cover.push(best.clone());
    }
    cover
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_settings_hold_every_pair() {
        let values =
            Axis::ALL.map(|axis| (axis, axis.values().iter().map(|&v| v.to_owned()).collect()));
        let all = Settings::new(&values.into(), true).product;
        let cover = pairwise(&all);
        assert!(all.len() == 180 && cover.len() < 24, "{}", cover.len());
        for setting in &all {
            for (a, b) in Axis::ALL.into_iter().flat_map(|a| Axis::ALL.map(|b| (a, b))) {
                assert!(
                    cover
                        .iter()
                        .any(|one| one.get(a) == setting.get(a) && one.get(b) == setting.get(b))
                );
            }
        }
    }
}
