//! The host's floating-point mode changes no result.

use ordain_globe::{Globe, Model, Report, Sheet};
use ordain_simd::FloatMode;

use crate::{EXAMPLES, table};

#[test]
fn results_are_the_same_in_every_mode() {
    let play = || {
        let model = Model::load(format!("{EXAMPLES}/earth.toml")).unwrap();
        let mut globe = Globe::builder(&model).threads(2).start().unwrap();
        let mut report = Report::new(&model, None);
        for _ in 0..20 {
            globe.step().unwrap();
            report.record(&globe).unwrap();
        }
        let loaded = Globe::builder(&model).load(&globe.save()).unwrap();
        let pictures = [globe.png(None), report.finish(&globe)].map(|it| it.unwrap().bytes);
        (loaded.hash(), globe.census().to_string(), table(&globe, Sheet::Hex), pictures)
    };
    let expected = play();
    for (name, mode) in FloatMode::unusual() {
        let host = mode.set();
        let (found, mode_after) = (play(), FloatMode::current());
        drop(host);
        assert!(found == expected, "{name} changes a result");
        assert_eq!(mode_after, mode, "{name}");
    }
}
