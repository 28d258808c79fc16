//! Talks to the real server, as an editor does.

mod completion;
mod diagnostics;
mod editor;
mod encodings;
mod fixes;
mod names;
mod rename;
mod robustness;
