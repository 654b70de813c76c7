//! Loaded files, as a plan sees them. `shaderlens-data` decodes them, so that the page need not.

use shaderlens_model::Type;
use shaderlens_model::results::{Layout, TextureLayout};
use std::rc::Rc;

/// A file that gives a memory, or a member of a block, its length and starting contents.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub file_name: String,
    pub contents: Contents,
}

#[derive(Clone)]
pub enum Contents {
    /// In the source language's layout.
    Raw(Rc<Vec<u8>>),
    Decoded(Rc<dyn Data>),
    /// Why it could not be decoded. That matters only if the shader has its name.
    Unreadable(String),
}

/// Values that have a type and a shape of their own. Each error says why they do not fit.
pub trait Data {
    /// The width and height, if this is a picture.
    fn picture_size(&self) -> Option<[u32; 2]> {
        None
    }

    /// The length that it gives to the run-time array that ends `ty`.
    fn length(&self, ty: &Type, untyped: bool) -> Result<usize, String>;

    /// `None` for a flat list, which takes the script's shape.
    fn tensor_shape(&self, rank: usize) -> Result<Option<Vec<u32>>, String>;

    /// `planned` with the file's size, and with the format that would hold its values best.
    fn texture(&self, planned: &TextureLayout) -> Result<TextureLayout, String>;

    /// Its values as `size` bytes in this layout.
    fn fit(&self, layout: &Layout, size: usize) -> Result<Fitted, String>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fitted {
    pub bytes: Rc<Vec<u8>>,
    /// What was lost or assumed on the way.
    pub remarks: Vec<String>,
}
