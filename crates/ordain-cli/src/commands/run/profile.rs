//! `run --profile`: the time, rows and work of each rule, mod and action.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use ordain::{ActionCost, Phase, PlanNode, Rules, printable};

use crate::json::Json;
use crate::layout::{self, Row, grouped};

#[derive(Clone, Copy, Default)]
struct Spent {
    time: Duration,
    rows: u64,
    work: u64,
}

pub struct Profile {
    since: Instant,
    /// The totals of each phase of a tick, keyed by its title and the name of its package.
    phases: BTreeMap<(String, String), Spent>,
    actions: BTreeMap<String, ActionCost>,
}

impl Spent {
    fn add(&mut self, more: Spent) {
        (self.time, self.rows, self.work) =
            (self.time + more.time, self.rows + more.rows, self.work + more.work);
    }

    fn json(self) -> [(&'static str, Json); 3] {
        [
            ("ms", (self.time.as_secs_f64() * 1e3).into()),
            ("rows", self.rows.into()),
            ("work", self.work.into()),
        ]
    }
}

impl Profile {
    pub fn new() -> Self {
        Self { since: Instant::now(), phases: BTreeMap::new(), actions: BTreeMap::new() }
    }

    /// Restarts the clock, so that only the time from now on is charged to the next phase.
    pub fn resume(&mut self) {
        self.since = Instant::now();
    }

    pub fn add(&mut self, Phase { title, package, rows, work, .. }: Phase) {
        let spent = Spent { time: self.since.elapsed(), rows, work };
        self.phases.entry((title.into(), package.into())).or_default().add(spent);
    }

    pub fn add_actions(&mut self, costs: Vec<(&str, ActionCost)>) {
        for (name, more) in costs {
            let cost = self.actions.entry(name.into()).or_default();
            cost.taken += more.taken;
            cost.offer_work += more.offer_work;
            cost.statement_work += more.statement_work;
        }
    }

    /// Returns the actions, with the most work first.
    fn ranked_actions(&self) -> Vec<(&String, &ActionCost)> {
        let mut actions: Vec<_> = self.actions.iter().collect();
        actions.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.offer_work + cost.statement_work));
        actions
    }

    /// Returns the totals by phase, as `(title, package, spent)`, and by package, as
    /// `(package, "", spent)`. Both lists have the slowest first.
    fn ranked(&self) -> [Vec<(&str, &str, Spent)>; 2] {
        let mut packages = BTreeMap::<_, Spent>::new();
        self.phases.iter().for_each(|((_, package), spent)| {
            packages.entry(package.as_str()).or_default().add(*spent)
        });
        let phases = self
            .phases
            .iter()
            .map(|((title, package), spent)| (title.as_str(), package.as_str(), *spent))
            .collect();
        let mut both: [Vec<_>; 2] =
            [phases, packages.into_iter().map(|(package, spent)| (package, "", spent)).collect()];
        both.iter_mut()
            .for_each(|list| list.sort_by_key(|(.., spent)| std::cmp::Reverse(spent.time)));
        both
    }

    pub fn json(&self, rules: &Rules) -> Json {
        let [phases, packages] = self.ranked();
        let phases = phases.into_iter().map(|(title, package, spent)| {
            Json::object(
                [("name", title.into()), ("mod", package.into())].into_iter().chain(spent.json()),
            )
        });
        let packages = packages.into_iter().map(|(name, _, spent)| {
            Json::object([("name", name.into())].into_iter().chain(spent.json()))
        });
        let actions = self.ranked_actions().into_iter().map(|(name, cost)| {
            Json::object([
                ("name", name.as_str().into()),
                ("taken", cost.taken.into()),
                ("offer_work", cost.offer_work.into()),
                ("statement_work", cost.statement_work.into()),
            ])
        });
        let plans = rules.plans();
        let slow = by_rows(&plans).map(|(title, node, why)| {
            Json::object([
                ("in", title.into()),
                ("file", node.file.as_str().into()),
                ("line", node.line.into()),
                ("why", why.into()),
            ])
        });
        Json::object([(
            "profile",
            Json::object([
                ("rules", Json::list(phases)),
                ("mods", Json::list(packages)),
                ("actions", Json::list(actions)),
                ("row_by_row", Json::list(slow)),
            ]),
        )])
    }

    fn action_table(&self) -> Vec<String> {
        if self.actions.is_empty() {
            return Vec::new();
        }
        let heading = ["taken", "work of offers", "of statements"].map(String::from);
        let mut rows = vec![Row::Cells("By action".into(), heading.into())];
        rows.extend(self.ranked_actions().into_iter().map(|(name, cost)| {
            let cells = [cost.taken, cost.offer_work, cost.statement_work].map(grouped);
            Row::Cells(format!("  {}", layout::name(name)), cells.into())
        }));
        rows.push(Row::Line(String::new()));
        layout::aligned(&rows)
    }

    pub fn text(&self, rules: &Rules) -> String {
        let total = self
            .phases
            .values()
            .map(|spent| spent.time.as_secs_f64())
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let mut rows = Vec::new();
        for (heading, list) in ["By rule", "By mod"].into_iter().zip(self.ranked()) {
            rows.push(Row::Cells(
                heading.into(),
                ["ms", "share", "rows", "work"].map(String::from).into(),
            ));
            rows.extend(list.into_iter().map(|(name, package, Spent { time, rows, work })| {
                let seconds = time.as_secs_f64();
                let cells = vec![
                    format!("{:.2}", seconds * 1e3),
                    format!("{:.1}%", 100.0 * seconds / total),
                    grouped(rows),
                    grouped(work),
                ];
                Row::Remarked(format!("  {}", layout::name(name)), cells, layout::name(package))
            }));
            rows.push(Row::Line(String::new()));
        }
        let (mut lines, plans) = (layout::aligned(&rows), rules.plans());
        lines.extend(self.action_table());
        let slow: Vec<_> = by_rows(&plans).collect();
        lines.push(
            if slow.is_empty() {
                "No statement leaves the batch path."
            } else {
                "Off the batch path"
            }
            .into(),
        );
        lines.extend(slow.into_iter().map(|(title, PlanNode { file, line, .. }, why)| {
            printable(&format!("  {file}:{line}, for {title}: {why}")).into_owned()
        }));
        lines.join("\n")
    }
}

/// Returns the operators that run one row at a time, as `(plan title, operator, reason)`.
fn by_rows(plans: &[PlanNode]) -> impl Iterator<Item = (&str, &PlanNode, &str)> {
    plans.iter().flat_map(|plan| {
        plan.walk()
            .filter_map(|(_, node)| Some((plan.operator.as_str(), node, node.by_rows.as_deref()?)))
    })
}
