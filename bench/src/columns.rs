//! The world as a programmer who wants speed would store it: narrow columns, with the children of
//! each parent next to each other.

use std::ops::Range;

use crate::realm::{self, Realm};

#[derive(Clone)]
pub struct Columns {
    pub nations: Nations,
    pub provinces: Provinces,
    pub pops: Pops,
}

#[derive(Clone)]
pub struct Nations {
    pub id: Vec<u32>,
    pub provinces: Vec<Range<u32>>,
    pub literacy: Vec<f64>,
    pub tax_rate: Vec<f64>,
    pub prestige: Vec<i32>,
    pub treasury: Vec<f64>,
}

#[derive(Clone)]
pub struct Provinces {
    pub id: Vec<u32>,
    pub pops: Vec<Range<u32>>,
    pub fort_level: Vec<u8>,
    pub population: Vec<f64>,
    pub unrest: Vec<f64>,
}

#[derive(Clone)]
pub struct Pops {
    pub id: Vec<u32>,
    pub pop_type: Vec<u8>,
    pub size: Vec<i32>,
    pub literacy: Vec<f64>,
    pub money: Vec<f64>,
    pub militancy: Vec<f64>,
}

pub fn rows(children: &Range<u32>) -> Range<usize> {
    children.start as usize..children.end as usize
}

/// Groups children by parent, in the order of `parents`. Returns the reordered child indexes, and
/// each parent's range within them.
fn group(
    parents: &[usize],
    parent_of: impl Iterator<Item = usize>,
) -> (Vec<usize>, Vec<Range<u32>>) {
    let mut families = vec![Vec::new(); parents.len()];
    parent_of.enumerate().for_each(|(child, parent)| families[parent].push(child));
    let mut order = Vec::new();
    let ranges = parents.iter().map(|&parent| {
        let start = order.len() as u32;
        order.extend(&families[parent]);
        start..order.len() as u32
    });
    let ranges = ranges.collect();
    (order, ranges)
}

fn column<T>(order: &[usize], value: impl Fn(usize) -> T) -> Vec<T> {
    order.iter().map(|&at| value(at)).collect()
}

fn id(index: usize) -> u32 {
    index as u32 + 1
}

impl Pops {
    pub fn new(pops: &[realm::Pop], order: &[usize]) -> Self {
        Self {
            id: column(order, id),
            pop_type: column(order, |at| pops[at].pop_type),
            size: column(order, |at| pops[at].size),
            literacy: column(order, |at| pops[at].literacy),
            money: column(order, |at| pops[at].money),
            militancy: column(order, |at| pops[at].militancy),
        }
    }

    pub fn numbers(&self, field: &str) -> Option<Vec<f64>> {
        Some(match field {
            "popType" => widen(&self.pop_type),
            "size" => widen(&self.size),
            "literacy" => widen(&self.literacy),
            "money" => widen(&self.money),
            "militancy" => widen(&self.militancy),
            _ => return None,
        })
    }
}

fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

impl Columns {
    pub fn new(realm: &Realm) -> Self {
        let nations: Vec<_> = (0..realm.nations.len()).collect();
        let (provinces, by_nation) = group(&nations, realm.provinces.iter().map(|it| it.nation));
        let (pops, by_province) = group(&provinces, realm.pops.iter().map(|it| it.province));
        Self {
            nations: Nations {
                id: column(&nations, id),
                provinces: by_nation,
                literacy: column(&nations, |at| realm.nations[at].literacy),
                tax_rate: column(&nations, |at| realm.nations[at].tax_rate),
                prestige: vec![0; nations.len()],
                treasury: vec![0.0; nations.len()],
            },
            provinces: Provinces {
                id: column(&provinces, id),
                pops: by_province,
                fort_level: column(&provinces, |at| realm.provinces[at].fort_level),
                population: vec![0.0; provinces.len()],
                unrest: vec![0.0; provinces.len()],
            },
            pops: Pops::new(&realm.pops, &pops),
        }
    }

    pub fn ids(&self, kind: &str) -> Option<&[u32]> {
        match kind {
            "Nation" => Some(&self.nations.id),
            "Province" => Some(&self.provinces.id),
            "Pop" => Some(&self.pops.id),
            _ => None,
        }
    }

    /// Returns a column as `f64`s, given the names of its kind and field in the rules.
    pub fn numbers(&self, kind: &str, field: &str) -> Option<Vec<f64>> {
        Some(match (kind, field) {
            ("Nation", "literacy") => widen(&self.nations.literacy),
            ("Nation", "taxRate") => widen(&self.nations.tax_rate),
            ("Nation", "prestige") => widen(&self.nations.prestige),
            ("Nation", "treasury") => widen(&self.nations.treasury),
            ("Province", "fortLevel") => widen(&self.provinces.fort_level),
            ("Province", "population") => widen(&self.provinces.population),
            ("Province", "unrest") => widen(&self.provinces.unrest),
            ("Pop", _) => self.pops.numbers(field)?,
            _ => return None,
        })
    }
}
