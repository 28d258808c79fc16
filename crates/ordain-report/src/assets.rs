//! The style sheet and the script that a page carries inline.

const STYLES: [&str; 2] =
    [include_str!("../assets/colours.css"), include_str!("../assets/page.css")];
const MAP_STYLE: &str = include_str!("../assets/map.css");
const CHAPTER_STYLE: &str = include_str!("../assets/chapter.css");

/// The JavaScript modules, each after those that it imports.
const SCRIPTS: [&str; 6] = [
    include_str!("../assets/dom.js"),
    include_str!("../assets/unpack.js"),
    include_str!("../assets/readout.js"),
    include_str!("../assets/chart.js"),
    include_str!("../assets/tips.js"),
    include_str!("../assets/scroll.js"),
];
const MAP_SCRIPTS: [&str; 7] = [
    include_str!("../assets/map-colours.js"),
    include_str!("../assets/map-data.js"),
    include_str!("../assets/map-view.js"),
    include_str!("../assets/map-pieces.js"),
    include_str!("../assets/map-key.js"),
    include_str!("../assets/map-cursor.js"),
    include_str!("../assets/map.js"),
];

pub(crate) fn style(has_map: bool, has_chapters: bool) -> String {
    let others = [has_map.then_some(MAP_STYLE), has_chapters.then_some(CHAPTER_STYLE)];
    STYLES.into_iter().chain(others.into_iter().flatten()).collect()
}

/// Joins the modules into one, without their `import` lines. Their top-level names must differ.
pub(crate) fn script(has_map: bool) -> String {
    let modules = SCRIPTS.iter().chain(if has_map { &MAP_SCRIPTS[..] } else { &[] });
    let lines = modules.flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
