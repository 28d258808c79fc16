//! Runs the examples of the manual page, in order and in one folder.

use crate::sandbox::Sandbox;

#[test]
fn the_examples_print_what_the_page_shows() {
    let page = include_str!("../../../../docs/cli.md").replace("\r\n", "\n");
    assert!(run_examples(&page, &Sandbox::empty()) > 5);
}

#[test]
fn the_silver_tree_examples_print_what_the_page_shows() {
    let page = include_str!("../../../../docs/silvertree.md").replace("\r\n", "\n");
    assert_eq!(run_examples(&page, &Sandbox::empty()), 4);
}

/// Runs the commands in the page's `console` blocks and checks their output. Returns how many ran.
pub fn run_examples(page: &str, sandbox: &Sandbox) -> usize {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let examples: Vec<_> = blocks.flat_map(|block| block.split("$ ").skip(1)).collect();
    for example in &examples {
        let (line, shown) = example.split_once('\n').unwrap();
        let (before, arguments) = line.split_once("ordain ").unwrap();
        let input = before.split('\'').nth(1).unwrap_or_default().replace("\\n", "\n");
        sandbox.feed(arguments, input).exits(0).prints(shown);
    }
    examples.len()
}

#[test]
fn the_rules_in_the_readme_check_cleanly() {
    let page = include_str!("../../../../README.md").replace("\r\n", "\n");
    let (_, rest) = page.split_once("```ordain\n").unwrap();
    let rules = ordain::Rules::compile(rest.split_once("```").unwrap().0).unwrap();
    assert!(rules.warnings().is_empty(), "{:?}", rules.warnings());
}
