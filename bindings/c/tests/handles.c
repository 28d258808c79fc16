/* Feeds, checkpoints and link columns, where the transcript cannot reach: C's own ways to misuse them. */
#include "check.h"

static void a_checkpoint_may_outlive_its_world(void) {
    ordain_world *first = start(NULL), *second = start(NULL);
    ordain_checkpoint *checkpoint;
    OK(ordain_world_checkpoint(first, &checkpoint));
    OK(ordain_world_tick(first));
    ordain_world_free(first);
    FAILS(ordain_world_roll_back(second, checkpoint), "stale-checkpoint");
    FAILS(ordain_world_roll_back(second, NULL), "wrong-arguments");
    FAILS(ordain_world_roll_back(NULL, checkpoint), "wrong-arguments");
    FAILS(ordain_world_checkpoint(second, NULL), "wrong-arguments");
    ordain_checkpoint_free(checkpoint);
    ordain_checkpoint_free(NULL);
    ordain_world_free(second);
}

static void a_call_that_is_refused_loses_no_change(void) {
    ordain_rules *rules;
    ordain_world *world = start(&rules), *stranger = start(NULL);
    ordain_feed *feed;
    ordain_value changes;
    FAILS(ordain_feed_of(rules, (const char *[]){NULL}, 1, &feed), "wrong-arguments");
    OK(ordain_feed_of(rules, (const char *[]){"Nation.id"}, 1, &feed));
    ordain_rules_free(rules);
    FAILS(ordain_world_changes(world, feed, NULL), "wrong-arguments");
    FAILS(ordain_world_changes(world, NULL, &changes), "wrong-arguments");
    FAILS(ordain_world_changes(stranger, feed, &changes), "wrong-rules");
    OK(ordain_world_changes(world, feed, &changes));
    CHECK(ordain_value_get(ordain_value_get(&changes, "kinds")->items, "spawned")->length == 1);
    ordain_value_clear(&changes);
    ordain_feed_free(feed);
    ordain_feed_free(NULL);
    ordain_world_free(stranger);
    ordain_world_free(world);
}

static void links_are_read_and_filled_as_ids(void) {
    ordain_rules *rules;
    ordain_world *world, *stranger = start(NULL);
    uint32_t ids[3];
    OK(ordain_rules_compile("kind Unit { hp: number; foe: Unit; next = foe.foe }", &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    ordain_field *hp = resolve(rules, "Unit", "hp"), *foe = resolve(rules, "Unit", "foe");
    ordain_field *next = resolve(rules, "Unit", "next");
    OK(ordain_world_spawn_many(world, "Unit", 3));

    OK(ordain_world_fill_links(world, foe, (uint32_t[]){2, 3, 1}, 3));
    OK(ordain_world_copy_links(world, next, ids, 3));
    CHECK(ids[0] == 3 && ids[1] == 1 && ids[2] == 2);
    OK(ordain_world_fill_links(world, foe, (uint32_t[]){3, 0, 1}, 3));
    FAILS(ordain_world_fill_links(world, foe, (uint32_t[]){1, 1, 4}, 3), "type-mismatch");
    OK(ordain_world_copy_links(world, foe, ids, 3));
    CHECK(ids[0] == 3 && ids[1] == 0 && ids[2] == 1);

    FAILS(ordain_world_copy_links(world, foe, ids, 2), "wrong-arguments");
    SAYS(ordain_world_copy_links(world, hp, ids, 3), "does not hold links");
    FAILS(ordain_world_copy_links(stranger, foe, ids, 0), "wrong-rules");
    FAILS(ordain_world_fill_links(stranger, foe, ids, 3), "wrong-rules");

    ordain_field *fields[] = {hp, foe, next};
    for (size_t at = 0; at < COUNT(fields); at++) ordain_field_free(fields[at]);
    ordain_world_free(stranger);
    ordain_world_free(world);
    ordain_rules_free(rules);
}

void test_handles(void) {
    a_checkpoint_may_outlive_its_world();
    a_call_that_is_refused_loses_no_change();
    links_are_read_and_filled_as_ids();
}
