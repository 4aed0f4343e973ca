use tempfile::TempDir;

use super::*;
use crate::model::Search;

/// A folder with the input `found/v.h`, which was also looked for in `earlier`.
struct Scene(TempDir);

impl Scene {
    fn new() -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        scene.write("found/v.h", "1");
        scene
    }

    fn write(&self, name: &str, text: &str) {
        crate::base::files::write_file(&self.0.path().join(name), text).unwrap();
    }

    fn open(&self) -> Results {
        Results::open(Some(self.0.path().join("results")))
    }

    fn put(&self, results: &Results) {
        let folders =
            ["earlier", "found"].map(|name| self.0.path().join(name).display().to_string());
        let search = Search { folders: folders.into(), names: ["v.h".to_owned()].into() };
        let files = [self.0.path().join("found/v.h")].into();
        results.put(&key("state"), Inputs { files, searches: vec![search] }, &7, b"a\nb");
    }

    /// What a new run finds.
    fn get(&self, state: &str) -> Option<(u8, Vec<u8>)> {
        self.open().get(&key(state)).map(|found| (found.value, found.payload))
    }

    fn entry(&self) -> PathBuf {
        self.open().path(&key("")).unwrap()
    }
}

fn key(state: &str) -> Key {
    Key { place: "place".to_owned(), state: state.to_owned() }
}

#[test]
fn an_entry_holds_while_its_state_and_its_files_do() {
    let scene = Scene::new();
    scene.put(&scene.open());
    scene.write("earlier/other.h", "");
    assert_eq!(scene.get("state"), Some((7, b"a\nb".to_vec())));
    assert_eq!(scene.get("another state"), None);
    scene.write("found/v.h", "2");
    assert_eq!(scene.get("state"), None);
}

#[test]
fn a_file_that_would_now_be_found_first_voids_it() {
    let scene = Scene::new();
    scene.put(&scene.open());
    scene.write("earlier/v.h", "1");
    assert_eq!(scene.get("state"), None);
}

#[test]
fn nothing_is_kept_whose_input_changed_during_the_run() {
    let scene = Scene::new();
    scene.put(&Results { opened: SystemTime::now() - Duration::from_secs(60), ..scene.open() });
    assert!(!scene.entry().exists());
}

#[test]
fn a_damaged_entry_is_no_entry() {
    let scene = Scene::new();
    scene.put(&scene.open());
    let bytes = std::fs::read(scene.entry()).unwrap();
    std::fs::write(scene.entry(), &bytes[..bytes.len() - 1]).unwrap();
    assert_eq!(scene.get("state"), None);
}

#[test]
fn an_entry_is_pruned_once_it_has_long_gone_unused() {
    let scene = Scene::new();
    let age = || {
        let long_ago = SystemTime::now() - 2 * ALLOWANCE.age;
        std::fs::File::open(scene.entry()).unwrap().set_modified(long_ago).unwrap();
    };
    scene.put(&scene.open());
    age();
    assert!(scene.get("state").is_some());
    scene.open().prune();
    assert!(scene.entry().exists(), "a use makes it new again");
    age();
    scene.open().prune();
    assert!(!scene.entry().exists());
}
