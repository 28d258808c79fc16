//! Globes, image layers and pictures.

use ordain::Source;
use ordain_globe::{Drawing, Globe, Model, Report, Sheet};

use crate::{example, pops, run, table};

fn earth(resolution: u8, starts: &str) -> Globe {
    let text = format!(
        "map = {{ grid = 'globe', resolution = {resolution}, terrain = 'earth_720x360.png' }}
         hex = [{{ name = 'height', image = {{ file = 'earth_720x360.png', scale = 25, offset = -25 }} }},
                {{ name = 'latitude' }}, {{ name = 'longitude' }}, {{ name = 'shore' }}]
         pop = [{{ name = 'size' }}, {{ name = 'dominance' }}]
         start = [{starts}]"
    );
    run(&text, 0)
}

#[test]
fn the_earth_has_its_places_where_they_belong() {
    let globe =
        earth(2, "{ lat = 33, lon = 88 }, { lat = -4, lon = -62 }, { lat = -90, lon = 180 }");
    let at_starts = |name| {
        let column = globe.hex_column(name).unwrap();
        pops(&globe, "hex").iter().map(|&hex| column[hex as usize]).collect::<Vec<_>>()
    };
    let (heights, latitudes) = (at_starts("height"), at_starts("latitude"));
    assert!(heights[0] > 4000.0 && heights[1] < 200.0, "Tibet and the Amazon: {heights:?}");
    assert!((latitudes[0] - 33.0).abs() < 2.0 && (at_starts("longitude")[1] + 62.0).abs() < 2.0);
    assert_eq!(at_starts("shore"), [0.0; 3]);
    let land = globe.hex_column("terrain").unwrap().iter().sum::<f64>() / 5882.0;
    assert!((0.27..0.31).contains(&land), "{land}");
    let shores = globe.hex_column("shore").unwrap();
    assert_eq!(shores.iter().copied().reduce(f64::max), Some(6.0));
}

#[test]
fn the_hexes_of_a_globe_go_by_rising_h3_index() {
    let text = table(&earth(0, ""), Sheet::Hex);
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[0], "hex,h3,lat,lon,terrain,height,latitude,longitude,shore");
    assert!(lines[1].starts_with("0,8001fffffffffff,79.24"), "{}", lines[1]);
    assert!(lines[122].starts_with("121,80f3fffffffffff,-79.24") && lines.len() == 123);
}

#[test]
fn an_image_is_stretched_over_a_flat_map() {
    let folder = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(folder.path().join("i.png")).unwrap();
    png::Encoder::new(file, 2, 2).write_header().unwrap().write_image_data(&[1, 2, 3, 4]).unwrap();
    let text = "map = { grid = 'flat', rows = ['##', '#.'] }
        hex = [{ name = 'a', image = 'i.png' },
               { name = 'b', image = { file = 'i.png', scale = 10, offset = 1 }, initial = 'b * terrain' }]
        pop = [{ name = 'size' }, { name = 'dominance' }]";
    let model = Model::read(&Source::new("m.toml", text), folder.path()).unwrap();
    let globe = Globe::new(&model, 0).unwrap();
    assert_eq!(*globe.hex_column("a").unwrap(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(*globe.hex_column("b").unwrap(), [11.0, 21.0, 31.0, 0.0]);
}

#[test]
fn a_picture_follows_its_colouring() {
    let globe = run(&example("islands"), 60);
    let picture = |formula| {
        let colouring = globe.model().colouring(&Source::new("c", formula)).unwrap();
        let Drawing { bytes, warnings, .. } = globe.png(Some(&colouring)).unwrap();
        assert!(png::Decoder::new(std::io::Cursor::new(&bytes)).read_info().is_ok());
        (bytes, warnings.len())
    };
    assert_eq!(picture("Identity"), (globe.png(None).unwrap().bytes, 0));
    assert_ne!(picture("size"), picture("identity"));
    assert_eq!([picture("food").1, picture("hex.food").1, picture("1 / capdistance").1], [0, 0, 1]);
    let error = globe.model().colouring(&Source::new("c", "fod")).err().unwrap();
    assert!(error.to_string().contains("did you mean `food`?"), "{error}");
}

#[test]
fn a_report_offers_every_property_and_keeps_a_name_as_text() {
    let mut globe = run(&example("islands").replace("\"Islands\"", "'<b>Isles</b>'"), 0);
    let colouring = globe.model().colouring(&Source::new("c", "size<9 # </script>")).unwrap();
    let mut report = Report::new(globe.model(), Some(&colouring));
    for _ in 0..3 {
        report.record(&globe).unwrap();
        globe.step().unwrap();
    }
    let page = String::from_utf8(report.finish(&globe).unwrap().bytes).unwrap();
    let options = page.split("<option>").skip(1).map(|rest| rest.split_once('<').unwrap().0);
    let expected = "size&lt;9 # &lt;/script&gt;, identity, hextotal.size, size, capdistance, \
        dominance, seamigrate, hex.shore, hex.food";
    assert_eq!(options.collect::<Vec<_>>().join(", "), expected);
    assert!(page.contains(r#"max="3""#) && page.contains("&lt;b&gt;Isles"));
    assert!(page.contains(r#"<g class="c1""#) && page.contains(r#""charted":[["#));
    assert!(!page.contains("<b>Isles") && !page.contains("# </script>"));
}
