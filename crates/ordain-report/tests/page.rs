//! Tests the rendered HTML page through the public API.

use base64::Engine;
use fastrand::Rng;
use ordain_report::{LineChart, Page, Table};

/// Every piece of `html` that lies between `open` and the next `close`.
fn pieces<'a>(html: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    html.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

/// The sections of a page, without its style and script.
fn sections(page: Page) -> String {
    pieces(&page.render(), "<main>", "</main>").concat()
}

fn draw(series: &[Vec<Option<f64>>]) -> String {
    let xs = (0..series[0].len()).map(|x| x as f64).collect();
    let chart =
        series.iter().enumerate().fold(LineChart::new("s0", "tick", xs), |chart, (i, ys)| {
            chart.series(format!("s{i}"), ys.clone())
        });
    sections(Page::new("").chart(chart))
}

/// Decodes the first chart's exact values, as each line's points. A gap is left out.
fn exact_points(html: &str) -> Vec<Vec<(f64, f64)>> {
    let packed = base64::prelude::BASE64_STANDARD.decode(pieces(html, "data-values=\"", "\"")[0]);
    let mut planes = miniz_oxide::inflate::decompress_to_vec_zlib(&packed.unwrap()).unwrap();
    for at in 1..planes.len() {
        planes[at] = planes[at].wrapping_add(planes[at - 1]);
    }
    let count = planes.len() / 8;
    let number = |at| f64::from_le_bytes(std::array::from_fn(|plane| planes[plane * count + at]));
    let (mut numbers, mut xs, mut lines) = ((4..count).map(number), Vec::new(), Vec::new());
    while let Some(own) = numbers.next() {
        if own > 0.0 {
            xs = numbers.by_ref().take(own as usize).collect();
        }
        lines.push(xs.iter().copied().zip(&mut numbers).filter(|(_, y)| !y.is_nan()).collect());
    }
    lines
}

fn noise(random: &mut Rng, points: usize) -> Vec<Option<f64>> {
    (0..points).map(|_| Some(random.f64())).collect()
}

#[test]
fn text_stays_text() {
    let page = |text: &str| {
        let chart = || LineChart::new(text, text, vec![0.0, 1.0, 2.0]);
        let ys = || vec![Some(1.0), Some(2.0)];
        Page::new(text)
            .subtitle(text)
            .fact(text, text)
            .chart(chart().series(format!("{text}!"), ys()))
            .chart((0..9).fold(chart(), |chart, _| chart.series(text, ys())))
            .table(Table::new(text, [text]).row([text]))
            .render()
    };
    let escaped = "&lt;/script&gt;&lt;/title&gt;&lt;!--&quot;'&amp;amp;&lt;i&gt;";
    let expected = page("PLACEHOLDER").replace("PLACEHOLDER", escaped);
    assert_eq!(page("</script></title><!--\"'&amp;<i>"), expected);
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let chart = LineChart::new("", "", vec![0.0]).series("", vec![Some(1.0)]);
    let html = Page::new("").chart(chart).render();
    assert_eq!(pieces(&html, "href=\"", "\""), ["data:,"]);
    for reference in ["src=", "url(", "@import", "://"] {
        assert!(!html.contains(reference), "{reference}");
    }
}

#[test]
fn lines() {
    #[track_caller]
    fn check(ys: &[Option<f64>], expected: &str) {
        assert_eq!(pieces(&draw(&[ys.to_vec()]), "class=\"line\" d=\"", "\""), [expected]);
    }
    check(&[Some(0.0), Some(4.0), Some(2.0)], "M0 10000h0l5000 -10000l5000 5000");
    check(&[Some(0.0), Some(1.0), Some(1.0)], "M0 10000h0h5000v-10000h5000");
    check(&[Some(0.0), None, Some(4.0)], "M0 10000h0M10000 0h0");
    check(&[Some(0.0), Some(f64::NAN), Some(4.0)], "M0 10000h0M10000 0h0");
    check(&[Some(f64::MIN), Some(f64::MAX)], "M0 10000h0l10000 -10000");
}

#[test]
fn a_single_point_is_a_dot() {
    assert_eq!(pieces(&draw(&[vec![Some(4.0)]]), "<circle ", " r="), [r#"cx="50%" cy="20%""#]);
}

#[test]
fn headlines() {
    #[track_caller]
    fn check(ys: &[Option<f64>], expected: &str) {
        let html = draw(&[ys.to_vec()]);
        let headline = format!("{}<", pieces(&html, "class=\"headline\"", "</p>")[0]);
        let mut texts = pieces(&headline, ">", "<");
        texts.retain(|text| !text.is_empty());
        assert_eq!(texts.join(" | "), expected);
    }
    check(&[Some(1e6), Some(1.2e6)], "1.2M | ▲ 200k (20%)");
    check(&[Some(1e9), Some(1e9 + 1.0)], "1B | ▲ 1");
    check(&[Some(1.0), Some(101.0)], "101 | ▲ 100");
    check(&[Some(-5.0), Some(-8.0)], "−8 | ▼ 3");
    check(&[Some(0.0), Some(7.0), None], "7 | at tick 1 | ▲ 7");
    check(&[None, Some(2.0), Some(3.0)], "3 | ▲ 1 (50%) since tick 1");
    check(&[Some(3.0), Some(3.0)], "3 | ±0");
    check(&[Some(3.0)], "3");
    check(&[Some(f64::MIN), Some(f64::MAX)], "1.8e308 | ▲");
}

#[test]
fn values_that_cannot_be_drawn_are_mentioned() {
    let html = draw(&[vec![Some(f64::INFINITY), None]]);
    assert!(html.contains("No values to draw") && html.contains("infinite or NaN: 1."));
}

#[test]
fn points_are_sorted_and_matched_to_their_x() {
    let chart = LineChart::new("", "", vec![2.0, f64::NAN, 1.0])
        .series("long", vec![Some(0.1), Some(0.2), Some(0.3), Some(0.4)])
        .series("short", vec![Some(0.5)]);
    assert_eq!(
        exact_points(&sections(Page::new("").chart(chart))),
        [vec![(1.0, 0.3), (2.0, 0.1)], vec![(2.0, 0.5)]]
    );
}

#[test]
fn among_more_than_eight_series_the_largest_get_the_colours() {
    let series: Vec<_> = (0..9).map(|i| vec![Some(f64::from(-i))]).collect();
    let legend = |html: &str| pieces(html, "class=\"name\">", "<").join(" ");
    let (eight, nine) = (draw(&series[..8]), draw(&series));
    assert_eq!(legend(&eight), "s0 s1 s2 s3 s4 s5 s6 s7");
    assert_eq!(legend(&nine), "s8 s7 s6 s5 s4 s3 s2 s1 s0");
    assert!(!eight.contains("grey") && nine.contains("1 more, in grey"));
}

#[test]
fn a_long_series_is_drawn_from_few_points_and_keeps_every_value() {
    let random = &mut Rng::with_seed(1);
    for (count, points, most_bytes) in
        [(1, 1200, 30_000), (1, 100_000, 1_000_000), (40, 3650, 1_700_000)]
    {
        let series: Vec<_> = (0..count).map(|_| noise(random, points)).collect();
        let html = draw(&series);
        assert!(html.len() < most_bytes, "{} bytes", html.len());
        assert!(
            pieces(&html, "class=\"line\" d=\"", "\"")
                .iter()
                .all(|d| d.matches('l').count() < 1003)
        );
        let lines = exact_points(&html);
        for ys in series {
            assert!(lines.contains(&(0..).map(f64::from).zip(ys.into_iter().flatten()).collect()));
        }
        assert!(!html.contains("To keep the page small"));
    }
}

#[test]
fn too_many_values_are_thinned_openly_and_keep_their_spikes() {
    #[track_caller]
    fn check(count: usize, points: usize) {
        let random = &mut Rng::with_seed(1);
        let mut series: Vec<_> = (0..count).map(|_| noise(random, points)).collect();
        for ys in &mut series {
            let at = random.usize(1..points);
            (ys[at - 1], ys[at]) = (Some(-7.25), Some(9.5));
        }
        let html = draw(&series);
        assert!(html.len() < 4_500_000, "{} bytes", html.len());
        assert!(html.contains("To keep the page small, it holds one in "));
        for line in exact_points(&html) {
            assert!([-7.25, 9.5].iter().all(|spike| line.iter().any(|(_, y)| y == spike)));
        }
    }
    check(8, 100_000);
    check(300, 3_000);
}

#[test]
fn any_numbers_give_the_same_well_formed_chart_each_time() {
    let random = &mut Rng::with_seed(2);
    let edges = [0.0, -0.0, 1.0, 5e-324, -5e-324, f64::MIN, f64::MAX, f64::INFINITY, f64::NAN];
    let numbers = |random: &mut Rng| -> Vec<f64> {
        let count = random.usize(..5);
        let mut one = || match edges.get(random.usize(..12)) {
            Some(&edge) => edge,
            None => f64::from_bits(random.u64(..)),
        };
        (0..count).map(|_| one()).collect()
    };
    for _ in 0..2_000 {
        let mut chart = LineChart::new("", "", numbers(random));
        for _ in 0..random.choice([0, 1, 1, 2, 9]).unwrap() {
            chart = chart.series("", numbers(random).into_iter().map(Some).collect());
        }
        let page = Page::new("").chart(chart);
        let html = sections(page.clone());
        assert_eq!(html, sections(page));
        for coordinate in [" cx=\"", " cy=\"", " y=\""].map(|a| pieces(&html, a, "%")).concat() {
            assert!((0.0..=100.0).contains(&coordinate.parse::<f64>().unwrap()), "{html}");
        }
    }
}

#[test]
fn columns_of_numbers_align_right() {
    #[track_caller]
    fn check(cells: &[&str], right: bool) {
        let table = cells.iter().fold(Table::new("", ["h"]), |table, &cell| table.row([cell]));
        let aligned = sections(Page::new("").table(table)).matches("class=\"num\"").count();
        assert_eq!(aligned, if right { cells.len() + 1 } else { 0 });
    }
    for number in ["1", "-2.5e3", "1,200", "−4", "12%", "1.2M"] {
        check(&[number], true);
    }
    check(&["1", "none", ""], true);
    check(&["1", "grain", "salt"], false);
    check(&["a.ord:1:2"], false);
    check(&[""], false);
}

#[test]
fn ragged_and_empty_tables() {
    let html = sections(Page::new("").table(Table::new("", ["a"]).row(["b", "c"]).row(["d"])));
    assert_eq!(pieces(&html, "<th scope=\"col\">", "<"), ["a", ""]);
    assert_eq!(pieces(&html, "<th scope=\"row\">", "<"), ["b", "d"]);
    assert_eq!(pieces(&html, "<td>", "<"), ["c", ""]);
    assert!(sections(Page::new("").table(Table::new("", ["a"]))).contains("None"));
}
