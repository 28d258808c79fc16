//! A compiled formula of a model, with its location in the model file.

use ordain::{Diagnostic, Error, Formula, Random, Source, Value};

use crate::faults::Faults;
use crate::objects::{Input, Vocabulary};

/// The text of a formula, and where it was written.
#[derive(Clone)]
pub(crate) struct Text {
    pub formula: String,
    pub file: Source,
    /// The offset in the file of each byte of the formula, and of its end.
    pub offsets: Vec<usize>,
}

impl Text {
    /// Creates the text of a formula that makes up the whole of `file`.
    pub fn whole(file: &Source) -> Self {
        let offsets = (0..=file.text().len()).collect();
        Self { formula: file.text().into(), file: file.clone(), offsets }
    }

    /// Translates a diagnostic's range from offsets in the formula to offsets in the file.
    pub fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let range = diagnostic.range().unwrap_or(0..self.formula.len());
        let offset = |at: usize| self.offsets[at.min(self.formula.len())];
        diagnostic.clone().at(&self.file, offset(range.start)..offset(range.end))
    }
}

#[derive(Clone)]
pub(crate) struct Rule {
    /// The rule's name in messages, such as "the update of `size`". It is unique within a model.
    pub name: String,
    /// The phrase that tells the user what happens after a fault, such as "it counted as 0".
    pub fallback: &'static str,
    pub text: Text,
    formula: Formula,
    inputs: usize,
    /// The inputs that the formula reads, each with its index among the vocabulary's inputs.
    pub reads: Vec<(usize, Input)>,
    /// Gives the rule its own random stream. The salt is derived from the rule's name, so that
    /// adding a formula does not change the draws of any other.
    salt: u64,
}

pub(crate) const KEEPS_VALUE: &str = "the old value was kept";
pub(crate) const COUNTS_AS_ZERO: &str = "it counted as 0";

impl Rule {
    /// Compiles a formula. The ranges of any errors are relative to the formula, not to its file.
    pub fn compile(
        name: String,
        fallback: &'static str,
        text: &Text,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Error> {
        let formula = vocabulary.context.compile(Source::new(text.file.name(), &*text.formula))?;
        let inputs = vocabulary.inputs.iter().copied().enumerate();
        let letters = name.to_lowercase().into_bytes().into_iter();
        let stream = letters.fold(Random::new(0), |stream, byte| stream.fork(byte.into()));
        Ok(Self {
            reads: inputs.filter(|&(at, _)| formula.reads(at)).collect(),
            inputs: vocabulary.inputs.len(),
            salt: (stream.to_bits() >> 64) as u64,
            text: text.clone(),
            name,
            fallback,
            formula,
        })
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.formula.warnings().iter().map(|warning| self.text.locate(warning))
    }

    pub fn draws(&self) -> bool {
        self.formula.draws()
    }

    pub fn reads_tallies(&self) -> bool {
        let is_tally =
            |input| matches!(input, Input::Own(_) | Input::Other(_) | Input::IsSameIdentity);
        self.reads.iter().any(|&(_, input)| is_tally(input))
    }

    /// Evaluates the formula for each row of `batch` into `results`. A row that faults keeps its
    /// existing entry there. `subject` returns a row's name for the fault's message.
    pub fn run(
        &self,
        batch: &Batch,
        results: &mut [f64],
        faults: &mut Faults,
        subject: impl FnOnce(usize) -> String,
    ) -> Result<(), Error> {
        let mut inputs: Vec<&[f64]> = vec![&[]; self.inputs];
        for (&(at, _), column) in self.reads.iter().zip(&batch.columns) {
            inputs[at] = column;
        }
        let faulted = match self.draws() {
            true => self.formula.roll_each(
                &inputs,
                &batch.random.fork(self.salt),
                &batch.salts,
                results,
            ),
            false => self.formula.call_each(&inputs, results),
        }?;
        if let (Some(cause), rows @ [first, ..]) = (faulted.first(), faulted.rows()) {
            faults.add(self, cause, rows.len(), batch.turn, || subject(*first));
        }
        Ok(())
    }

    /// Explains one row, using the same random draws as [`run`](Self::run).
    pub fn explain(&self, batch: &Batch, row: usize) -> Result<ordain::Explanation, Error> {
        let mut inputs = vec![Value::Number(0.0); self.inputs];
        for (&(at, _), column) in self.reads.iter().zip(&batch.columns) {
            inputs[at] = Value::Number(column[row.min(column.len() - 1)]);
        }
        let salt = batch.salts.get(row).copied().unwrap_or_default();
        self.formula.explain(&inputs, &batch.random.fork(self.salt).fork(salt))
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rule").field("formula", &self.text.formula).finish_non_exhaustive()
    }
}

/// The inputs for evaluating a rule over a batch of rows.
pub(crate) struct Batch<'a> {
    pub turn: u64,
    /// The source of this turn's draws.
    pub random: &'a Random,
    /// A column for each input that the rule reads. A column with one value applies to all rows.
    pub columns: Vec<std::borrow::Cow<'a, [f64]>>,
    /// A salt for each row, which gives it its own random stream. Empty if the rule makes no draws.
    pub salts: Vec<u64>,
}
