//! The change feed.

use ordain::{ChangeFeed, Rules, World};

use crate::error::{Status, give};
use crate::pointers::{Array, Out, Text, needed};
use crate::records::give_record;
use crate::value::CValue;

#[unsafe(no_mangle)]
extern "C" fn ordain_feed_new(rules: Option<&Rules>, feed: Out<Box<ChangeFeed>>) -> Status {
    give(feed, || Ok(Box::new(ChangeFeed::new(needed!(rules)?))))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_feed_of(
    rules: Option<&Rules>,
    names: Array<Text>,
    count: usize,
    feed: Out<Box<ChangeFeed>>,
) -> Status {
    give(feed, || ChangeFeed::of(needed!(rules)?, names.texts(count)?).map(Box::new))
}

#[unsafe(no_mangle)]
extern "C" fn ordain_feed_free(_: Option<Box<ChangeFeed>>) {}

#[unsafe(no_mangle)]
extern "C" fn ordain_world_changes(
    world: Option<&mut World>,
    feed: Option<&mut ChangeFeed>,
    changes: Out<CValue>,
) -> Status {
    give_record(changes, || needed!(world)?.changes(needed!(feed)?))
}
