//! Names declared in a shader, for the editor.
