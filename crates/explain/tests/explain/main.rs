mod diff;
mod language;
mod layout;
mod rules;
mod spirv;
