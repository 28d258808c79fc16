//! Renders the results of a tournament as a web page.

use ordain::FloatGuard;
use ordain_report::{ColourScale, HeatCell, HeatMap, Page, Table, grouped, in_percent, percent};

use super::{Balance, Duel, Standing};

/// The part of the colour scale that the narrowest win or loss gets, so that it does not look like
/// a tie.
const PALEST: f64 = 0.22;

impl Balance {
    /// A self-contained HTML page with the heat map of all margins, and the standings.
    pub fn page(&self, title: &str) -> String {
        let _mode = FloatGuard::enter();
        let ranked = self.ranked();
        let count = |test: fn(&Standing) -> bool| ranked.iter().filter(|(_, it)| test(it)).count();
        Page::new(title)
            .subtitle("Every ship type against every other, at equal manpower")
            .fact("Types", ranked.len().to_string())
            .fact("Manpower", grouped(self.manpower))
            .fact("Dominant", count(|it| it.dominates()).to_string())
            .fact("Useless alone", count(|it| it.is_useless()).to_string())
            .fact("Seed", self.seed.to_string())
            .heat_map(self.heat_map(&ranked))
            .table(standings(&ranked))
            .render()
    }

    fn heat_map(&self, ranked: &[(usize, Standing)]) -> HeatMap {
        let names = ranked.iter().map(|(_, standing)| standing.name);
        let map = HeatMap::new("Margins", names, ColourScale::diverging(-1.0, 1.0))
            .ends("the row loses", "the row wins")
            .note(
                "The mean score of the row against the column, in percent of a fleet's manpower. \
                 At 100 it destroys everything and loses nothing. Only a tie is 0.",
            );
        ranked.iter().fold(map, |map, (row, own)| {
            let cells = ranked.iter().map(|(column, enemy)| {
                let duel = self.duel(*row, *column);
                duel.map_or_else(HeatCell::blank, |duel| cell(duel, own.name, enemy.name))
            });
            map.row(own.name, cells)
        })
    }
}

fn cell(duel: Duel, own: &str, enemy: &str) -> HeatCell {
    let Duel { ships, enemy_ships, wins, draws, losses, margin, .. } = duel;
    let depth = PALEST + (1.0 - PALEST) * margin.abs();
    let shade = if margin == 0.0 { 0.0 } else { depth.copysign(margin) };
    HeatCell::new(shade, in_percent(margin)).tip(format!(
        "{ships} {own} against {enemy_ships} {enemy}: {wins} won, {draws} drawn, {losses} lost"
    ))
}

fn standings(ranked: &[(usize, Standing)]) -> Table {
    let table =
        Table::new("Standings", ["type", "beats", "ties", "loses to", "mean margin", "verdict"]);
    ranked.iter().fold(table, |table, (_, it)| {
        let verdict = match (it.dominates(), it.is_useless()) {
            (true, _) => "dominates",
            (_, true) => "useless alone",
            _ => "",
        };
        let [beats, ties, loses_to] = [it.beats, it.ties, it.loses_to].map(|n| n.to_string());
        let margin = percent(it.margin);
        table.row([it.name.into(), beats, ties, loses_to, margin, verdict.into()])
    })
}
