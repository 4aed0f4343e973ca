//! Each cell of the matrix as a test of its own. `USDT_PROFILE` picks the profile, and with
//! `USDT_PAIRWISE` a case gets only enough cells to have every pair of values of the axes.
//!
//! `cargo test` runs all the chosen cells together. nextest starts a process for each test, so
//! there the first to need a unit of cells runs it whole and leaves the outcomes for the others.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use usdt_harness::report::{Meter, details};
use usdt_harness::{Cache, Case, Choices, Matrix, Outcome, Plan, Progress, Runner, Tools, Verdict};

type Outcomes = BTreeMap<usize, Outcome>;

static CACHE: LazyLock<Cache> = LazyLock::new(|| Cache::locate().unwrap());
static PLAN: LazyLock<Plan> = LazyLock::new(|| {
    let plan = Matrix::load(Path::new("matrix.toml")).and_then(|matrix| {
        let cases = Case::find(&[], || Ok(matrix.case_folders.clone().unwrap_or_default()))?;
        let mut choices = Choices::default();
        choices.profile = std::env::var("USDT_PROFILE").ok();
        choices.usdt = Some(env!("CARGO_BIN_EXE_usdt").into());
        Plan::of(&matrix, cases, choices)
    });
    plan.unwrap_or_else(|error| panic!("{error}"))
});
static TOOLS: LazyLock<Tools<'_>> = LazyLock::new(|| Tools::new(&PLAN, &CACHE));

fn main() {
    usdt_harness::stop_children_on_signals().unwrap();
    let arguments = Arguments::from_args();
    let nextest_run = std::env::var("NEXTEST_RUN_ID").ok();
    let is_wanted = |index: &usize| {
        let trial = Trial::test(PLAN.cells[*index].name(), || Ok(()));
        !Arguments { ignored: false, ..arguments.clone() }.is_filtered_out(&trial)
    };
    // nextest has learnt what is ignored from `--list`, and finding tools again for each is slow.
    let may_ignore = !PLAN.is_required() && (arguments.list || nextest_run.is_none());
    let wanted: Arc<[usize]> = chosen_cells().into_iter().filter(is_wanted).collect();
    let outcomes = Arc::new(OnceLock::new());
    let mut trials = vec![Trial::test("some_cell_can_run", some_cell_can_run)];
    for &index in wanted.iter() {
        let (wanted, outcomes, nextest_run) =
            (wanted.clone(), outcomes.clone(), nextest_run.clone());
        let trial = Trial::ignorable_test(PLAN.cells[index].name(), move || match nextest_run {
            Some(run) => judge(&shared_outcomes(&run, index)?[&index]),
            None => judge(
                &outcomes.get_or_init(|| run(&wanted)).as_ref().map_err(Failed::clone)?[&index],
            ),
        });
        trials.push(
            trial.with_ignored_flag(may_ignore && TOOLS.missing(&PLAN.cells[index]).is_some()),
        );
    }
    libtest_mimic::run(&arguments, trials).exit();
}

fn chosen_cells() -> Vec<usize> {
    let all = Vec::from_iter(0..PLAN.cells.len());
    if std::env::var_os("USDT_PAIRWISE").is_none() {
        return all;
    }
    let is_same_case =
        |&a: &usize, &b: &usize| PLAN.cells[a].case_name() == PLAN.cells[b].case_name();
    let mut chosen = Vec::from_iter(all.chunk_by(is_same_case).flat_map(pairwise));
    chosen.sort_unstable();
    chosen
}

/// A few cells of one case that between them have every pair. Cases start their search at different
/// cells, so that together they cover more than pairs. Emulation is slow, so the pairs of an
/// architecture and a tracer are left to that.
fn pairwise(cells: &[usize]) -> Vec<usize> {
    let pairs_of = |cell: usize| {
        let name = PLAN.cells[cell].name();
        let values = Vec::from_iter(name.split("::").skip(1).map(str::to_owned));
        let with_later = |(at, one): (usize, &String)| {
            Vec::from_iter(values[at + 1..].iter().map(|other| format!("{one} {other}")))
        };
        let mut pairs = BTreeSet::from_iter(values.iter().enumerate().flat_map(with_later));
        pairs.remove(&format!("{} {}", values[0], values[3]));
        pairs
    };
    let mut candidates = Vec::from_iter(cells.iter().map(|&cell| (cell, pairs_of(cell))));
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    candidates.sort_by_key(|(cell, _)| hasher.hash_one(PLAN.cells[*cell].name()));
    let native = format!("::{}::", std::env::consts::ARCH);
    let is_native = |cell: usize| PLAN.cells[cell].name().contains(&native);
    let (mut covered, mut chosen) = (BTreeSet::new(), Vec::new());
    loop {
        let gain = |pairs: &BTreeSet<String>| pairs.difference(&covered).count();
        let best = candidates.iter().max_by_key(|(cell, pairs)| (gain(pairs), is_native(*cell)));
        let Some((cell, pairs)) = best.filter(|(_, pairs)| gain(pairs) > 0) else { return chosen };
        covered.extend(pairs.iter().cloned());
        chosen.push(*cell);
    }
}

/// Keeps a machine on which every cell is ignored from passing.
fn some_cell_can_run() -> Result<(), Failed> {
    let missing: Option<Vec<_>> = PLAN.cells.iter().map(|cell| TOOLS.missing(cell)).collect();
    let Some(missing) = missing else { return Ok(()) };
    Err(missing[0].explanation(&PLAN.setup_command()).into())
}

fn run(cells: &[usize]) -> Result<Outcomes, Failed> {
    let runner = Runner::new(&PLAN, &CACHE);
    let (mut outcomes, mut meter) = (Outcomes::new(), Meter::start(cells.len()));
    runner.run(cells.iter().copied(), |progress| {
        meter.advance(&progress);
        if let Progress::Outcome(index, outcome) = progress {
            outcomes.insert(index, *outcome);
        }
    })?;
    Ok(outcomes)
}

/// The outcomes of the unit that holds `cell`, which the processes of one nextest run share.
fn shared_outcomes(nextest_run: &str, cell: usize) -> Result<Outcomes, Failed> {
    let units = PLAN.units(0..PLAN.cells.len());
    let unit = units.iter().find(|unit| unit.contains(&cell)).ok_or("the cell is in no unit")?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("matrix").join(nextest_run);
    fs::create_dir_all(&folder)?;
    let file = folder.join(format!("{}.json", unit[0]));
    let lock = File::create(file.with_extension("lock"))?;
    lock.lock()?;
    if let Some(stored) = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(stored);
    }
    let outcomes = run(unit)?;
    fs::write(&file, serde_json::to_vec(&outcomes)?)?;
    Ok(outcomes)
}

fn judge(outcome: &Outcome) -> Result<Completion, Failed> {
    let reason = outcome.reason.clone().unwrap_or_default();
    match outcome.verdict {
        Verdict::Pass | Verdict::Xfail => Ok(Completion::Completed),
        Verdict::Fail | Verdict::Xpass => Err(details(outcome).into()),
        // nextest would count a test that is ignored this late as passed.
        Verdict::Skip if std::env::var_os("NEXTEST").is_some() => Err(reason.into()),
        Verdict::Skip => Ok(Completion::ignored_with(reason)),
    }
}
