//! The crate's modules import each other one way only.

use std::collections::BTreeMap;
use std::path::Path;

/// For each module in a folder, the names that follow `prefix` in its source. A subfolder is one module.
fn imports(folder: &Path, prefix: &str) -> BTreeMap<String, Vec<String>> {
    fn source(path: &Path) -> String {
        match path.read_dir() {
            Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
            Err(_) => std::fs::read_to_string(path).unwrap(),
        }
    }
    let name = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let module = |path: &Path| {
        let used = source(path).split(prefix).skip(1).map(name).collect();
        (path.file_stem().unwrap().to_string_lossy().into_owned(), used)
    };
    folder.read_dir().unwrap().map(|entry| module(&entry.unwrap().path())).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for mut left in [imports(&src, "crate::"), imports(&src.join("table"), "super::")] {
        // A name that is no module comes from the parent, which imports every module. It is never removed.
        let mut removed = Vec::new();
        while let Some((name, _)) = left.iter().find(|(_, used)| used.iter().all(|one| removed.contains(one)))
        {
            removed.push(name.clone());
            left.retain(|name, _| !removed.contains(name));
        }
        assert!(left.is_empty(), "these are in a circle, or import one: {left:?}");
    }
}
