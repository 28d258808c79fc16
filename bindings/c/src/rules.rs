//! Compiled rules.

use ordain::{Entity, Error, Record, Rules, World};

use crate::error::{Status, give};
use crate::pointers::{Out, Text, needed};
use crate::records::give_record;
use crate::value::CValue;
use crate::world::terminated_hex;

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_compile(text: Text, rules: Out<Box<Rules>>) -> Status {
    give(rules, || Rules::compile(text.get()?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_warnings(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(rules)?.warnings()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_overrides(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(needed!(rules)?.overrides()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_manifest(rules: Option<&Rules>, manifest: Out<CValue>) -> Status {
    give(manifest, || {
        let rules = needed!(rules)?;
        let parts = vec![
            ("name", Record::of(rules.name())),
            ("version", Record::of(rules.version())),
            ("ticks", Record::of(&rules.ticks())),
        ];
        Ok(Record::Struct("Manifest", parts).into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_packages(rules: Option<&Rules>, versions: Out<CValue>) -> Status {
    give(versions, || Ok(Record::texts(needed!(rules)?.packages()).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_schema(rules: Option<&Rules>, schema: Out<CValue>) -> Status {
    give_record(schema, || Ok(needed!(rules)?.schema()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_digest(rules: Option<&Rules>, hex: Out<[u8; 33]>) -> Status {
    give(hex, || Ok(terminated_hex(needed!(rules)?.digest())))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_package_digests(rules: Option<&Rules>, digests: Out<CValue>) -> Status {
    give(digests, || Ok(Record::texts(needed!(rules)?.package_digests()).into()))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_missing_functions(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    give_record(list, || Ok(Vec::from_iter(needed!(rules)?.missing_functions())))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_kind_name(
    rules: Option<&Rules>,
    entity: u64,
    name: Out<CValue>,
) -> Status {
    give_record(name, || Ok(needed!(rules)?.kind_name(Entity::from_bits(entity))))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_run_tests(rules: Option<&Rules>, list: Out<CValue>) -> Status {
    let run = || {
        let rules = needed!(rules)?;
        let outcomes = rules.tests().map(|name| {
            let outcome = World::builder(rules).threads(1).test(name)?;
            Ok(Record::of(&outcome).with("name", Record::of(name)))
        });
        Ok(Record::List(outcomes.collect::<Result<_, Error>>()?).into())
    };
    give(list, || ordain::with_large_stack(run))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_rules_free(_: Option<Box<Rules>>) {}
