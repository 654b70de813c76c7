mod diff;
mod layout;
mod rules;
mod spirv;
