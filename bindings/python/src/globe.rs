//! The globe kit.

use std::path::PathBuf;

use ordain::Source;
use ordain_globe::{Colouring, Report, Sheet};
use pyo3::prelude::*;

use crate::host::released;
use crate::report::{Object, Result, bad_value, diagnostics, displayed, warn};
use crate::thread_count;

#[pyclass(frozen, module = "ordain._native")]
pub struct Model(ordain_globe::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, name: &str, bytes: &[u8], folder: PathBuf) -> Result<Self> {
        released(py, || ordain_globe::Model::read(&Source::decode(name, bytes)?, folder)).map(Self)
    }

    fn about(&self) -> (&str, Option<u64>) {
        (self.0.name(), self.0.turns())
    }

    fn warnings(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, self.0.warnings())
    }
}

#[pyclass(module = "ordain._native")]
pub struct Globe(ordain_globe::Globe);

impl Globe {
    fn colouring(&self, formula: Option<&str>) -> Result<Option<Colouring>> {
        let check = |text| self.0.model().colouring(&Source::new("colour_by", text));
        Ok(formula.map(check).transpose()?)
    }
}

#[pymethods]
impl Globe {
    #[new]
    fn new(
        py: Python,
        model: &Model,
        save: Option<&[u8]>,
        seed: Option<u64>,
        threads: usize,
    ) -> Result<Self> {
        let builder = ordain_globe::Globe::builder(&model.0).threads(thread_count(threads));
        let builder = seed.into_iter().fold(builder, |it, seed| it.seed(seed));
        Ok(Self(match save {
            Some(save) => released(py, || builder.load(save))?,
            None => released(py, || builder.start())?,
        }))
    }

    fn run(
        &mut self,
        py: Python,
        turns: u64,
        until: Option<&str>,
        page: Option<PathBuf>,
        colour_by: Option<&str>,
    ) -> Result<bool> {
        let (colouring, globe) = (self.colouring(colour_by)?, &mut self.0);
        let until = until.map(|text| globe.model().condition(&Source::new("until", text)));
        let until = until.transpose()?;
        warn(py, &until.iter().flat_map(|it| it.warnings()).collect::<Vec<_>>())?;
        let mut report = page.is_some().then(|| Report::new(globe.model(), colouring.as_ref()));
        report.iter_mut().try_for_each(|report| report.record(globe))?;
        let mut is_met = false;
        for _ in 0..turns {
            py.check_signals()?;
            is_met = released(py, || {
                globe.step()?;
                report.iter_mut().try_for_each(|report| report.record(globe))?;
                until.as_ref().map_or(Ok(false), |until| globe.holds(until))
            })?;
            if is_met {
                break;
            }
        }
        if let Some((report, path)) = report.zip(page) {
            let page = released(py, || report.finish(globe))?;
            ordain::write_file(path, &page.bytes)?;
            warn(py, &page.warnings)?;
        }
        Ok(is_met)
    }

    fn census(&self) -> (u64, usize, usize, f64, u64) {
        let it = self.0.census();
        (it.turn, it.pops, it.identities, it.size, it.faults)
    }

    fn faults(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, &self.0.faults())
    }

    fn table(&self, py: Python, sheet: &str) -> Result<Vec<u8>> {
        let sheet = match sheet {
            "Pop" => Sheet::Pop,
            "Hex" => Sheet::Hex,
            "Identity" => Sheet::Identity,
            _ => return Err(bad_value("the table is 'Pop', 'Hex' or 'Identity'")),
        };
        let mut csv = Vec::new();
        released(py, || self.0.write_table(sheet, &mut csv))?;
        Ok(csv)
    }

    fn explain(&self, py: Python, pop: u64, question: &str) -> Result<Object> {
        displayed(py, &released(py, || self.0.explain(pop, &self.0.model().question(question)?))?)
    }

    fn png(&self, py: Python, colour_by: Option<&str>) -> Result<Vec<u8>> {
        let colouring = self.colouring(colour_by)?;
        let png = released(py, || self.0.png(colouring.as_ref()))?;
        warn(py, &png.warnings)?;
        Ok(png.bytes)
    }

    fn hash(&self) -> String {
        self.0.hash().to_string()
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }
}
