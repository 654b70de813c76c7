mod drafts;
mod links;
mod replacement;

use shaderlens_link::LoadedFile;

fn file(name: &str, bytes: Vec<u8>) -> LoadedFile {
    LoadedFile {
        resource: name.into(),
        name: name.into(),
        bytes: bytes.into(),
        ..Default::default()
    }
}
