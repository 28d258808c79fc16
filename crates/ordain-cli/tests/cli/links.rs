//! Tests that symlinks in a game or mod reach nothing outside its folder without `--allow-links`.

use std::os::unix::fs::symlink;

use crate::sandbox::Sandbox;

const PRIVATE_RULES: &str = "const  PRIVATE=1\n";

/// Returns a sandbox with a game `g`, a mod `m`, private files in `home`, and a symlink from `link`
/// to `target`.
fn linked(link: &str, target: &str) -> Sandbox {
    let folder = Sandbox::game("kind T { name: key }")
        .with("m/ordain.toml", "name = 'm'\nversion = '1'")
        .with("home/T.csv", "name\nPRIVATE")
        .with("home/a.ord", PRIVATE_RULES)
        .with("home/en.ftl", "PRIVATE = 1")
        .with("home/manifest", "name = 'PRIVATE'\nversion = '1'");
    std::fs::create_dir_all(folder.path(link).parent().unwrap()).unwrap();
    let _ = std::fs::remove_file(folder.path(link));
    symlink(folder.path(target), folder.path(link)).unwrap();
    folder
}

#[test]
fn no_file_is_read_through_a_link_out_of_a_package() {
    for (link, target) in [
        ("m/data/T.csv", "home/T.csv"),
        ("m/data", "home"),
        ("m/a.ord", "home/a.ord"),
        ("m/deep/er", "home"),
        ("m/locale/en.ftl", "home/en.ftl"),
        ("m/locale", "home"),
        ("m/ordain.toml", "home/manifest"),
        ("g/data/T.csv", "home/T.csv"),
    ] {
        let (folder, line) = (linked(link, target), "run g --mod m --print 'map(T, name)'");
        folder.run(line).exits(1).prints("").notes(&format!("`{link}` leads out")).omits("PRIVATE");
        folder.run(&format!("{line} --allow-links")).exits(0);
    }
    let folder = linked("m/data/T.csv", "home/T.csv");
    assert_eq!(folder.out("run g --mod m --allow-links --print 'map(T, name)'"), "[\"PRIVATE\"]\n");
}

#[test]
fn links_within_a_package_and_to_a_whole_package_are_followed() {
    let folder = linked("g/data", "g/tables").with("g/tables/T.csv", "name\na");
    symlink("../m", folder.path("g/mod")).unwrap();
    symlink(".", folder.path("g/again")).unwrap();
    assert_eq!(folder.out("run g --mod g/mod --strict --print count(T)"), "1\n");
}

#[test]
fn an_allowed_loop_of_links_is_entered_once() {
    let folder = linked("g/shared", "home");
    symlink(".", folder.path("home/again")).unwrap();
    assert_eq!(folder.out("run g --allow-links --print PRIVATE"), "1\n");
}

#[test]
fn nothing_is_written_through_a_link_out_of_a_package() {
    for (link, target, line) in [
        ("m/a.ord", "home/a.ord", "fmt m"),
        ("m/a.ord", "home/a.ord", "fmt m/a.ord"),
        ("m/out/T.csv", "home/a.ord", "run g --export m/out"),
        ("m/out", "home", "run g --save m/out/a.ord"),
        ("g/r.html", "home/a.ord", "run g --report g/r.html"),
    ] {
        let folder = linked(link, target);
        folder.run(line).exits(1).notes(&format!("`{link}` leads out"));
        assert_eq!(folder.read("home/a.ord"), PRIVATE_RULES, "{line}");
        folder.run(&format!("{line} --allow-links")).exits(0);
        assert_ne!(folder.read("home/a.ord"), PRIVATE_RULES, "{line}");
    }
    let folder = linked("g/s", "home/new");
    folder.feed("repl g", ":save g/s").exits(1).notes("leads out");
    assert!(!folder.path("home/new").exists());
}

#[test]
fn the_images_of_a_model_lie_in_its_folder() {
    let image = include_bytes!("../../../../examples/globe/earth_720x360.png");
    for terrain in ["link.png", "../home/e.png"] {
        let model = format!(
            "map = {{ grid = 'globe', resolution = 0, terrain = '{terrain}' }}
             pop = [{{ name = 'size' }}, {{ name = 'dominance' }}]"
        );
        let folder =
            linked("m/link.png", "home/e.png").with("home/e.png", image).with("m/m.toml", model);
        folder.run("globe check m/m.toml").exits(1).notes("leads out");
        folder.run("globe run m/m.toml --turns 1 --allow-links").exits(0);
    }
}
