//! Parts that several screens draw.

pub mod ask;
pub mod chrome;
pub mod dome_map;
pub mod live;
pub mod painter;
pub mod record;
pub mod theme;
