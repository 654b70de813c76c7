mod diff;
mod language;
mod layout;
mod spirv;
