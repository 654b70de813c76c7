//! The gallery of examples, and the course.

mod exercise;
mod gallery;
mod index;
mod lessons;

pub use gallery::GalleryDialog;
pub use lessons::{LessonPanel, LessonsDialog};
