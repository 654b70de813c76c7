//! Icons, as paths to stroke on a grid of 16 by 16.

pub const BOOK: &str = "M8 4C6.5 2.7 4 2.5 1.75 3v9.5C4 12 6.5 12.2 8 13.5c1.5-1.3 4-1.5 6.25-1V3C12 2.5 9.5 2.7 8 4v9.5";
pub const CHECK: &str = "m3 8.5 3.2 3.2L13 4.5";
pub const CHEVRON_DOWN: &str = "m4 6 4 4 4-4";
pub const CHEVRON_LEFT: &str = "M10 4 6 8l4 4";
pub const CHEVRON_RIGHT: &str = "m6 4 4 4-4 4";
pub const CHEVRON_UP: &str = "m4 10 4-4 4 4";
pub const CLOSE: &str = "m4 4 8 8m0-8-8 8";
pub const COLLAPSE: &str = "M3.5 8h9";
pub const COPY: &str = "M7 5.5h5.5a1 1 0 0 1 1 1V13a1 1 0 0 1-1 1H7a1 1 0 0 1-1-1V6.5a1 1 0 0 1 1-1ZM3.5 10.5a1 1 0 0 1-1-1V3a1 1 0 0 1 1-1H9a1 1 0 0 1 1 1";
pub const CORNER: &str = "M5 3v5.5h7m-2.5-2.5L12 8.5 9.5 11";
pub const DOWNLOAD: &str = "M8 2v8M4.75 7 8 10.25 11.25 7M2.5 11v2.5h11V11";
pub const ERROR: &str =
    "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM5.9 5.9l4.2 4.2m0-4.2-4.2 4.2";
pub const EXTERNAL: &str = "M9.5 2.5h4v4m0-4L7.5 8.5M12 9.5v4H2.5V4h4";
pub const FILE: &str = "M9 1.75H3.5v12.5h9v-9L9 1.75v3.5h3.5";
pub const GRID: &str =
    "M2.5 2.5h4.25v4.25H2.5Zm6.75 0h4.25v4.25H9.25ZM2.5 9.25h4.25v4.25H2.5Zm6.75 0h4.25v4.25H9.25Z";
pub const IMAGE: &str = "M2.25 3h11.5v10H2.25ZM2.5 11.5 6 8l2.5 2.5 2-2 3 3M10.5 5.75h.01";
pub const INFO: &str = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5ZM8 7.5V11m0-5.9V5";
pub const LINK: &str = "m6.3 9.7 3.4-3.4M7 4.5l1.3-1.3a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.2 3.2 0 0 1-4.5-4.5L4.5 7";
pub const MENU: &str = "M2.5 4h11m-11 4h11m-11 4h11";
pub const PLAY: &str = "M4.5 2.75v10.5L13 8Z";
pub const PLUS: &str = "M8 3v10M3 8h10";
pub const REDO: &str = "M10.5 3.5l3 3-3 3m3-3h-7a3.25 3.25 0 0 0 0 6.5H9";
pub const SLIDERS: &str = "M2 5h6.5M12 5h2M2 11h2m3.5 0H14M10.25 3.25a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5Zm-4.5 6a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5Z";
pub const TRASH: &str = "M2.5 4.25h11M6 4V2.25h4V4M3.75 4.5l.6 9.25h7.3l.6-9.25M6.6 7v4m2.8-4v4";
pub const UNDO: &str = "M5.5 3.5l-3 3 3 3m-3-3h7a3.25 3.25 0 0 1 0 6.5H7";
pub const UPLOAD: &str = "M8 10.25v-8M4.75 5.25 8 2l3.25 3.25M2.5 11v2.5h11V11";
pub const WARNING: &str = "M8 2 1.5 13.5h13ZM8 6.5v3.2m0 1.9v.1";
