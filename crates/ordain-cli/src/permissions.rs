//! The options that relax the restrictions on untrusted games and mods: `--limit` and
//! `--allow-links`.

use ordain::files::Links;
use ordain::{Limit, RulesBuilder};

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct Permissions {
    /// Set one limit, such as work=1e12, whatever the manifest says
    #[arg(long = "limit", value_name = "NAME=N", value_parser = limit)]
    limits: Vec<(&'static Limit, u64)>,
    #[command(flatten)]
    pub links: AllowLinks,
}

#[derive(Clone, Copy, clap::Args)]
#[group(skip)]
pub struct AllowLinks {
    /// Follow links that lead out of the folder of a game, a mod or a model
    #[arg(long)]
    pub allow_links: bool,
}

impl Permissions {
    pub fn grant(&self, mut builder: RulesBuilder) -> RulesBuilder {
        for &(limit, value) in &self.limits {
            builder = builder.override_limit(limit, value);
        }
        if self.links.allow_links { builder.allow_links() } else { builder }
    }
}

impl AllowLinks {
    pub fn policy(self) -> Links {
        if self.allow_links { Links::Anywhere } else { Links::Inside }
    }
}

/// Parses the `NAME=N` of `--limit`. As in a manifest, `N` may be written as `2_000_000` or `2e6`.
fn limit(text: &str) -> Result<(&'static Limit, u64), String> {
    let (name, number) = text.split_once('=').ok_or("expected NAME=N, such as work=1e12")?;
    let limit = Limit::named(name.trim())
        .map_err(|error| format!("{}; {}", error.message(), error.hints().join("; ")))?;
    let digits = number.trim().replace('_', "");
    let whole = || digits.parse().ok().filter(|n: &f64| n.fract() == 0.0).map(|n| n as u64);
    match digits.parse().ok().or_else(whole) {
        Some(value) if (1..=limit.most).contains(&value) => Ok((limit, value)),
        _ => Err(format!("`{}` must be a whole number from 1 to {}", limit.name, limit.most)),
    }
}
