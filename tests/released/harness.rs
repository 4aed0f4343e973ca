//! usdt-harness, with a case and a `matrix.toml`.

use std::collections::BTreeMap;

use usdt_harness::report::{Summary, details, for_report, html, junit};
use usdt_harness::{
    Axis, Blame, Cache, Case, Culprit, Failure, Matrix, Missing, Need, Origin, Plan, Progress,
    Runner, Selection, Stage, Tools, Verdict,
};
use usdt_notes::Arch;

use crate::fixture;

fn plan(case: &str, selection: Selection) -> Plan {
    let matrix = Matrix::load(&fixture("matrix.toml")).unwrap();
    let cases = Case::at([matrix.case_folders.as_ref().unwrap()[0].join(case)]).unwrap();
    Plan::new(&matrix, cases, selection).unwrap()
}

#[test]
fn a_case_with_every_directive_passes_and_its_wrong_variant_fails() {
    let plan = plan(
        "everything",
        Selection {
            profile: None,
            architectures: vec![Arch::host().unwrap()],
            compilers: Vec::new(),
            opts: vec!["O1".parse().unwrap()],
            tracers: Vec::new(),
            settings: BTreeMap::from([(Axis::Pie, vec!["yes".to_owned()])]),
            is_pairwise: false,
            shard: "1/1".parse().ok(),
            always_guest: false,
            matrix_file: None,
            usdt: Some(env!("CARGO_BIN_EXE_usdt").into()),
        },
    );
    let cache = Cache::locate().unwrap();
    for Need { name, arch, state } in Tools::new(&plan, &cache).needs() {
        assert_eq!(Some(arch), Arch::host());
        assert!(state.is_ok(), "{name}: {state:?}");
    }
    let (mut runner, mut counts) = (Runner::new(&plan, &cache), [0; 3]);
    runner.keeps_folders = false;
    let outcomes = runner.outcomes(|progress| match progress {
        Progress::Built(count) => counts[0] += count,
        Progress::Judged(count) => counts[1] += count,
        Progress::Outcome(..) => counts[2] += 1,
    });
    let outcomes = outcomes.unwrap();
    let verdicts = outcomes.iter().map(|outcome| match outcome.verdict {
        Verdict::Pass | Verdict::Xfail => outcome.verdict.name(),
        Verdict::Fail | Verdict::Xpass | Verdict::Skip => panic!("{}", details(outcome)),
    });
    assert_eq!((Vec::from_iter(verdicts), counts), (vec!["pass", "xfail"], [2; 3]));
    assert_eq!(outcomes[1].failure.as_ref().unwrap().stage, Stage::Events);
    assert_eq!(for_report(&outcomes[0]).case, outcomes[0].case);
    assert!(!Summary::of(&outcomes).has_failure());
    assert!(html(&outcomes).contains("everything") && junit(&outcomes).unwrap().contains("@wrong"));
}

#[test]
fn a_profile_varies_every_minor_axis() {
    let (profile, compilers) = (Some("linking".to_owned()), vec!["own".to_owned()]);
    let plan = plan("plain.c", Selection { profile, compilers, ..Selection::default() });
    let word = |axis| match axis {
        Axis::Linker => "linker=bfd",
        Axis::Pie => "pie=no",
        Axis::Link => "link=static",
        Axis::Lto => "lto=yes",
        Axis::Header => "header=sdt",
    };
    for word in [Axis::Linker, Axis::Pie, Axis::Link, Axis::Lto, Axis::Header].map(word) {
        assert!(plan.cells.iter().any(|cell| cell.name().contains(word)), "{word}");
    }
    assert!(!plan.is_required());
}

#[test]
fn plain_data_is_built_and_keeps_its_json() {
    let origin = Origin { file: "a.c".to_owned(), line: 1, text: "//@".to_owned() };
    let failure = Failure {
        stage: Stage::Note,
        message: "wrong".to_owned(),
        expectation: Some(origin),
        found: String::new(),
    };
    let json = r#"{"stage":"note","message":"wrong","expectation":{"file":"a.c","line":1,"text":"//@"},"found":""}"#;
    assert_eq!(serde_json::to_string(&failure).unwrap(), json);
    let culprit = match failure.stage {
        Stage::Note => Culprit::Note,
        Stage::Setup | Stage::Build | Stage::Run => Culprit::Link,
        Stage::Attach | Stage::Trace | Stage::Events => Culprit::Tracer,
    };
    let (Culprit::Note | Culprit::Link | Culprit::Tracer) = culprit;
    assert_eq!(Blame { culprit, reason: "why".to_owned() }.to_string(), "the note; why");
    let missing = Missing {
        problem: "it is absent".to_owned(),
        packages: Vec::new(),
        downloads: Vec::new(),
        advice: Some("get it".to_owned()),
    };
    assert_eq!(missing.explanation("usdt setup"), "it is absent: get it");
}
