//! Compiled rules.

use ordain::Rules;

use crate::error::{Status, give};
use crate::pointers::{Out, Text, needed};
use crate::records;
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_load(folder: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::load(folder.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_compile(text: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::compile(text.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_warnings(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(records::diagnostics(needed!(rules)?.warnings()).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_overrides(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give(list, || Ok(records::list(&needed!(rules)?.overrides(), records::displayed).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_free(_: Option<Box<Rules>>) {}
