//! The globe kit.

use std::path::PathBuf;

use ordain::Source;
use ordain_globe::{Colouring, Report, Sheet};
use pyo3::prelude::*;

use crate::guarded::Guarded;
use crate::host::released;
use crate::records::result;
use crate::report::{Object, Result, bad_value, diagnostics, warn};
use crate::thread_count;

#[pyclass(frozen, module = "ordain._native")]
pub struct Model(ordain_globe::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python,
        name: &str,
        bytes: &[u8],
        folder: PathBuf,
        allow_links: bool,
    ) -> Result<Self> {
        let loader = ordain_globe::Model::loader();
        let loader = if allow_links { loader.allow_links() } else { loader };
        released(py, || loader.read(&Source::decode(name, bytes)?, folder)).map(Self)
    }

    fn about(&self) -> (&str, Option<u64>) {
        (self.0.name(), self.0.turns())
    }

    fn warnings(&self, py: Python) -> Result<Object> {
        diagnostics(py, self.0.warnings())
    }
}

#[pyclass(frozen, module = "ordain._native")]
pub struct Globe(Guarded<ordain_globe::Globe>);

fn colouring(model: &ordain_globe::Model, formula: Option<&str>) -> Result<Option<Colouring>> {
    Ok(formula.map(|text| model.colouring(&Source::new("colour_by", text))).transpose()?)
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
        let globe = match save {
            Some(save) => released(py, || builder.load(save))?,
            None => released(py, || builder.start())?,
        };
        Ok(Self(Guarded::new("globe", globe)))
    }

    fn run(
        &self,
        py: Python,
        turns: u64,
        until: Option<&str>,
        page: Option<PathBuf>,
        colour_by: Option<&str>,
    ) -> Result<bool> {
        let globe = &mut *self.0.write()?;
        let colouring = colouring(globe.model(), colour_by)?;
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

    fn census(&self) -> Result<(u64, usize, usize, f64, u64)> {
        let it = self.0.read()?.census();
        Ok((it.turn, it.pops, it.identities, it.size, it.faults))
    }

    fn faults(&self, py: Python) -> Result<Object> {
        let globe = &*self.0.read()?;
        diagnostics(py, &globe.faults())
    }

    fn table(&self, py: Python, sheet: &str) -> Result<Vec<u8>> {
        let globe = &*self.0.read()?;
        let sheet = match sheet {
            "Pop" => Sheet::Pop,
            "Hex" => Sheet::Hex,
            "Identity" => Sheet::Identity,
            _ => return Err(bad_value("the table is 'Pop', 'Hex' or 'Identity'")),
        };
        let mut csv = Vec::new();
        released(py, || globe.write_table(sheet, &mut csv))?;
        Ok(csv)
    }

    fn explain(&self, py: Python, pop: u64, question: &str) -> Result<Object> {
        let globe = &*self.0.read()?;
        result(py, &released(py, || globe.explain(pop, &globe.model().question(question)?))?, &())
    }

    fn png(&self, py: Python, colour_by: Option<&str>) -> Result<Vec<u8>> {
        let globe = &*self.0.read()?;
        let colouring = colouring(globe.model(), colour_by)?;
        let png = released(py, || globe.png(colouring.as_ref()))?;
        warn(py, &png.warnings)?;
        Ok(png.bytes)
    }

    fn hash(&self) -> Result<String> {
        Ok(self.0.read()?.hash().to_string())
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(self.0.read()?.save())
    }
}
