//! Refuses modules of the page that import one another in a ring.

use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path from the crate's root.
type Module = Vec<String>;

pub fn check(source_folder: &Path) -> Result<()> {
    let mut sources = BTreeMap::new();
    read_modules(source_folder, &Vec::new(), &mut sources)?;
    match ring(&sources) {
        Some(ring) => bail!("these modules import one another: {}", ring.join(" -> ")),
        None => Ok(()),
    }
}

fn read_modules(
    folder: &Path,
    parent: &Module,
    found: &mut BTreeMap<Module, String>,
) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let module = if name == "mod" { parent.clone() } else { [&parent[..], &[name]].concat() };
        if path.is_dir() {
            read_modules(&path, &module, found)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.insert(module, std::fs::read_to_string(path)?);
        }
    }
    Ok(())
}

fn ring(sources: &BTreeMap<Module, String>) -> Option<Vec<String>> {
    let mut left: BTreeMap<_, _> =
        sources.iter().map(|(module, text)| (module, imports(module, text, sources))).collect();
    while let Some(free) =
        left.iter().find(|(_, uses)| uses.iter().all(|it| !left.contains_key(it)))
    {
        let free = *free.0;
        left.remove(free);
    }
    // Each module that is left imports another, so any walk among them comes back on itself.
    let mut walk = vec![*left.keys().next()?];
    loop {
        let next = left[walk.last()?].iter().find(|it| left.contains_key(it))?;
        if let Some(start) = walk.iter().position(|module| *module == next) {
            return Some(walk[start..].iter().chain([&next]).map(|it| it.join("::")).collect());
        }
        walk.push(next);
    }
}

/// The modules that a file names. A folder counts as importing everything in it.
fn imports(module: &Module, text: &str, sources: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let code = text.split("#[cfg(test)]").next().unwrap_or_default().lines();
    let code =
        code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
    let mut found: BTreeSet<_> =
        sources.keys().filter(|other| other.starts_with(module)).cloned().collect();
    for (prefix, base) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
        for rest in code.split(prefix).skip(1) {
            let is_name = |c: char| c.is_alphanumeric() || c == '_';
            let names = match rest.strip_prefix('{') {
                Some(group) => group.split('}').next().unwrap_or_default().split(',').collect(),
                None => vec![rest],
            };
            for name in names.into_iter().filter_map(|it| it.trim().split(|c| !is_name(c)).next()) {
                let inner = [base, &[name.to_owned()]].concat();
                found.insert(if sources.contains_key(&inner) { inner } else { base.to_vec() });
            }
        }
    }
    found.remove(module);
    found
}

#[cfg(test)]
mod tests {
    fn ring(files: &[(&str, &str)]) -> Option<String> {
        let module = |name: &str| name.split('/').map(String::from).collect();
        let sources = files.iter().map(|(name, text)| (module(name), text.to_string())).collect();
        super::ring(&sources).map(|ring| ring.join(" "))
    }

    #[test]
    fn a_ring_is_found_through_folders_and_groups() {
        let state = [("state", ""), ("state/page", "use super::view::View;"), ("state/view", "")];
        assert_eq!(ring(&[&state[..], &[("run", "use crate::state::State;")]].concat()), None);
        let upward = [
            ("state", ""),
            ("state/page", "use crate::{run, ui};"),
            ("run", "crate::state::get()"),
        ];
        assert_eq!(ring(&upward).unwrap(), "run state state::page run");
        assert_eq!(ring(&[("ui", ""), ("ui/a", "use super::Icon;")]).unwrap(), "ui ui::a ui");
    }
}
