//! Talks to the real server, as an editor does.

mod capabilities;
mod completion;
mod content;
mod diagnostics;
mod editor;
mod encodings;
mod fixes;
mod folders;
mod names;
mod rename;
mod robustness;
