//! Renders a simulation's report as one HTML page.

use ordain::{FloatGuard, printable};
use ordain_report::{
    ColourScale, Figure, HeatCell, HeatMap, LineChart, Page, Share, Table, counted, grouped,
    in_percent,
};

use super::report::{FEWEST_GAMES, pooled};
use super::tally::PERIODS;
use super::{Report, TerritoryFigures};
use crate::draw::{self, Face};

/// The map's colour scale spans at least this much win rate on each side of the average, so that
/// random noise stays pale.
const LEAST_SPAN: f64 = 0.1;

const MOST_CHART_POINTS: u32 = 1000;

impl Report {
    /// Returns a self-contained HTML page, whose map colours each territory by how often its holder
    /// won.
    pub fn page(&self) -> String {
        let _mode = FloatGuard::enter();
        let (games, players) = (counted(self.games, "game"), self.players);
        let subtitle = format!(
            "{games} between {players} bots · spoils: {} · seed {}",
            self.spoils, self.seed
        );
        let length =
            self.rounds.as_ref().map_or("–".into(), |rounds| counted(rounds.median, "round"));
        let mut page = Page::new(printable(&self.title))
            .subtitle(subtitle)
            .fact("First seat wins", self.seats.first().map(Share::to_string).unwrap_or_default())
            .fact("Last seat wins", self.seats.last().map(Share::to_string).unwrap_or_default())
            .fact("Median length", length)
            .fact(
                format!("Stalemates after {}", counted(self.round_limit, "round")),
                self.stalemates.to_string(),
            )
            .fact("A bonus from the deal", self.bonus_from_deal.to_string());
        for (label, share) in [
            ("Won by an objective", self.by_objective),
            ("A player out from the deal", self.out_from_deal),
            ("Draws", self.draws),
        ] {
            if share.count() > 0 {
                page = page.fact(label, share.to_string());
            }
        }
        page = page.figure(self.heat_figure()).table(self.seat_table()).chart(self.length_chart());
        if !self.continents.is_empty() {
            page = page.heat_map(self.continent_heat()).table(self.continent_table());
        }
        page.table(self.territory_table()).render()
    }

    fn heat_figure(&self) -> Figure {
        // Games on a small map may end before `early_round`. If too few last that long, the figure
        // uses the owners from the deal instead.
        let is_sure = |share: &Share| share.trials() >= FEWEST_GAMES.min(self.games.into());
        let has_early = self.territories.iter().any(|it| is_sure(&it.early_holder_wins));
        let shares = || {
            self.territories
                .iter()
                .map(|it| if has_early { it.early_holder_wins } else { it.dealt_wins })
        };
        let sure = || shares().filter(is_sure);
        let mean = pooled(sure()).rate();
        let span = sure().map(|share| (share.rate() - mean).abs()).fold(LEAST_SPAN, f64::max);
        let scale = ColourScale::diverging(mean - span, mean + span);
        let face = |share: Share| match is_sure(&share) {
            true => Face::new(scale.colour(share.rate()), percent(share), described(share)),
            false => Face::neutral(String::new(), "seldom held".into()),
        };
        let who = match has_early {
            true => format!("holds a territory after round {}", self.early_round),
            false => "is dealt a territory".into(),
        };
        let note = format!(
            "How often the player who {who} goes on to win, in percent; the average is {:.0}%. \
             It shows what goes with winning, which need not be what causes it.",
            mean * 100.0
        );
        Figure::new(
            "Where the winners stand",
            draw::with_faces(&self.map, shares().map(face).collect()),
        )
        .note(note)
        .key(scale, "wins less than average", "wins more")
    }

    fn seat_table(&self) -> Table {
        let table = Table::new("Wins by seat", ["Seat", "Wins", "Rate", "95% interval"]);
        (1..).zip(&self.seats).fold(table, |table, (seat, wins)| {
            table.row([
                format!("Seat {seat}"),
                grouped(wins.count()),
                wins.to_string(),
                wins.interval_text(),
            ])
        })
    }

    fn length_chart(&self) -> LineChart {
        let last = self.rounds.as_ref().map_or(self.round_limit, |rounds| rounds.longest);
        let rounds =
            (0..last).step_by(last.div_ceil(MOST_CHART_POINTS).max(1) as usize).chain([last]);
        let over = |round| self.endings.range(..=round).map(|(_, games)| games).sum::<u64>();
        let shares =
            rounds.clone().map(|round| Some(100.0 * over(round) as f64 / f64::from(self.games)));
        let title = "Games that are over, in percent";
        LineChart::new(title, "round", rounds.map(f64::from).collect())
            .series(title, shares.collect())
    }

    fn continent_heat(&self) -> HeatMap {
        let starts = std::iter::once(0).chain(PERIODS).map(|last| last.saturating_add(1));
        let periods = starts.zip(PERIODS).map(|(first, last)| match last {
            u32::MAX => "later".into(),
            _ if first == last => format!("round {last}"),
            _ => format!("rounds {first}–{last}"),
        });
        let map = HeatMap::new("Does an early continent win the game?", periods, ColourScale::sequential(0.0, 1.0))
            .ends("never wins", "always wins")
            .note(format!(
                "How often the first player to begin a turn with a continent goes on to win, in percent, \
                 by when that was. A cell with fewer than {FEWEST_GAMES} games is blank."
            ));
        let cell = |&share: &Share| match share.trials() {
            ..FEWEST_GAMES => HeatCell::blank(),
            _ => HeatCell::new(share.rate(), percent(share)).tip(described(share)),
        };
        let rows = self.continents.iter().zip(self.first_holders.chunks(PERIODS.len()));
        rows.fold(map, |map, (continent, shares)| {
            map.row(printable(&continent.name), shares.iter().map(cell))
        })
    }

    fn continent_table(&self) -> Table {
        let header = [
            "Continent",
            "Bonus",
            "From the deal",
            "Ever held",
            "First in round",
            "First holder wins",
            "95% interval",
        ];
        self.continents.iter().fold(Table::new("Continents", header), |table, it| {
            let round = it.first_round.map_or(String::new(), |round| format!("{round:.1}"));
            let cells = [
                printable(&it.name).into(),
                it.bonus.to_string(),
                it.from_deal.to_string(),
                it.held.to_string(),
                round,
            ];
            table.row(cells.into_iter().chain(with_interval(it.first_holder_wins)))
        })
    }

    fn territory_table(&self) -> Table {
        let early = format!("Holder after round {} wins", self.early_round);
        let header = ["Territory", &early, "95% interval", "Player dealt it wins", "95% interval"];
        let unheld = self.territories.iter().filter(|it| it.early_holder_wins.trials() == 0);
        let row = |table: Table, it: &TerritoryFigures| {
            let cells = [it.early_holder_wins, it.dealt_wins].into_iter().flat_map(with_interval);
            table.row([printable(&it.name).into()].into_iter().chain(cells))
        };
        self.ranked_territories()
            .into_iter()
            .chain(unheld)
            .fold(Table::new("Territories", header), row)
    }
}

fn percent(share: Share) -> String {
    in_percent(share.rate())
}

fn described(share: Share) -> String {
    format!("wins {share} of {} games ({})", grouped(share.trials()), share.interval_text())
}

fn with_interval(share: Share) -> [String; 2] {
    if share.trials() == 0 {
        Default::default()
    } else {
        [share.to_string(), share.interval_text()]
    }
}
