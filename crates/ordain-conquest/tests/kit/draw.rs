//! Tests of drawing maps and states as SVG.

use roxmltree::{Document, Node};

use crate::maps::{example, land, map, position, ring};

fn of_class<'a>(svg: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    svg.descendants().filter(move |node| node.attribute("class") == Some(class))
}

fn child<'a>(node: Node<'a, 'a>, tag: &str) -> Node<'a, 'a> {
    node.children().find(|child| child.has_tag_name(tag)).unwrap()
}

fn centres(svg: &str) -> Vec<[f64; 2]> {
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
    let svg = Document::parse(svg).unwrap();
    let centre =
        |disc: Node| ["cx", "cy"].map(|name| disc.attribute(name).unwrap().parse().unwrap());
    of_class(&svg, "territory").map(|it| centre(child(it, "circle"))).collect()
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

fn at(size: &str, x: usize, y: usize) -> String {
    format!("<coordinates><{size}x>{x}</{size}x><{size}y>{y}</{size}y></coordinates>")
}

#[test]
fn coordinates_are_kept_up_to_scale() {
    for size in ["small", "large"] {
        let places = [(10, 10), (40, 10), (10, 50)];
        let found = centres(&map(&ring(3, |it| at(size, places[it].0, places[it].1))).draw());
        assert_eq!(found, [[0.0, 0.0], [96.0, 0.0], [0.0, 128.0]]);
    }
}

#[test]
fn a_ring_without_coordinates_is_laid_out_as_a_ring() {
    for coordinates in [String::new(), at("small", 0, 0)] {
        let found = centres(&map(&ring(16, |_| coordinates.clone())).draw());
        for it in 0..16 {
            let [next, opposite] = [1, 8].map(|step| distance(found[it], found[(it + step) % 16]));
            assert!(opposite > 4.0 * next, "{found:?}");
        }
    }
}

#[test]
fn no_territory_covers_another() {
    let partly =
        ring(12, |it| if it % 3 == 0 { at("large", it / 6 * 50, 0) } else { String::new() });
    let islands = (0..30).map(|it| land(&format!("T{it}"), "", "")).collect();
    for body in [partly, islands, land("Alone", "", "")] {
        let found = centres(&map(&body).draw());
        for (it, &a) in found.iter().enumerate() {
            assert!(found[..it].iter().all(|&b| distance(a, b) > 40.0), "{found:?}");
        }
    }
}

#[test]
fn each_kind_of_link_has_its_own_stroke() {
    let svg = example("isles").draw();
    let svg = Document::parse(&svg).unwrap();
    let first = |class| of_class(&svg, class).next().unwrap();
    let titles = ["one-way", "conditional", "bombardment"]
        .map(|it| child(first(it), "title").text().unwrap());
    assert_eq!(
        titles,
        [
            "Volcano → Whirlpool, one-way",
            "Orchard → Crown, while holding Lighthouse",
            "Battery → Crown, bombardment"
        ]
    );
    let strokes = ["border", "one-way", "conditional", "bombardment"]
        .map(|it| child(first(it), "path").attribute("stroke"));
    assert_eq!(std::collections::BTreeSet::from(strokes).len(), 4);
}

#[test]
fn discs_have_the_colour_of_their_continent_or_with_a_state_of_their_owner() {
    let map = example("isles");
    let same_as_first = |svg: &str| {
        let svg = Document::parse(svg).unwrap();
        let fills: Vec<_> =
            of_class(&svg, "territory").map(|it| child(it, "circle").attribute("fill")).collect();
        map.territories()
            .zip(&fills)
            .filter(|(_, fill)| **fill == fills[0])
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(same_as_first(&map.draw()), ["Northport", "Glacier", "Lighthouse"]);
    let svg = position(&map, "Northport red 37, Glacier blue 1, Mines red 25000").draw();
    assert_eq!(same_as_first(&svg), ["Northport", "Mines"]);
    assert!(svg.contains(">37</text>") && svg.contains(">25k</text>"));
}

#[test]
fn long_names_that_start_alike_get_different_labels() {
    let [north, south] = ["North", "South"].map(|it| format!("Grand_Duchy_of_the_Windswept_{it}"));
    let svg = map(&(land(&north, &south, "") + &land(&south, &north, ""))).draw();
    for end in ["North", "South"] {
        assert!(svg.contains(&format!(">Grand_Duchy_o…{end}<")), "{svg}");
    }
}
