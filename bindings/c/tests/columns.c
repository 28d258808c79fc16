#include <math.h>

#include "check.h"

void test_columns(void) {
    ordain_rules *rules;
    ordain_world *world = start(&rules);
    ordain_field *hp = resolve(rules, "Unit", "hp"), *routed = resolve(rules, "Unit", "routed");
    ordain_field *job = resolve(rules, "Unit", "job"), *title = resolve(rules, "Unit", "title");
    ordain_field *people = resolve(rules, "Nation", "people");
    const double *numbers;
    const bool *bools;
    const uint32_t *members, *ids;
    ordain_entity unit;
    ordain_value value;
    size_t count;

    OK(ordain_world_numbers(world, hp, &numbers, &count));
    CHECK(count == 0);
    OK(ordain_world_spawn_many(world, "Unit", 3));
    OK(ordain_world_fill_numbers(world, hp, (double[]){10, 20, 30}, 3));
    OK(ordain_world_fill_bools(world, routed, (const bool *)(uint8_t[]){0, 0, 255}, 3));
    OK(ordain_world_fill_members(world, job, (uint32_t[]){0, 0, 1}, 3));
    ordain_value titles[] = {ordain_text("a"), ordain_text("b"), ordain_text("c")};
    OK(ordain_world_fill(world, title, titles, 3));
    FAILS(ordain_world_fill_numbers(world, hp, (double[]){1, 2}, 2), "wrong-arguments");
    FAILS(ordain_world_fill_numbers(world, hp, (double[]){1, 2, NAN}, 3), "type-mismatch");
    FAILS(ordain_world_fill_members(world, job, (uint32_t[]){0, 0, 2}, 3), "type-mismatch");
    FAILS(ordain_world_bools(world, hp, &bools, &count), "type-mismatch");
    SAYS(ordain_world_numbers(world, title, &numbers, &count), "`Unit.title` does not hold numbers");
    OK(ordain_world_count(world, "Unit", &count));
    CHECK(count == 3);
    FAILS(ordain_world_numbers(world, people, &numbers, &count), "not-assignable");
    OK(ordain_world_tick(world));

    /* Destroying a unit forces a compaction. All four column pointers must then be valid at
     * once. */
    OK(ordain_world_entity(world, "Unit", 2, &unit));
    OK(ordain_world_destroy(world, unit));
    OK(ordain_world_numbers(world, hp, &numbers, &count));
    OK(ordain_world_bools(world, routed, &bools, &count));
    OK(ordain_world_members(world, job, &members, &count));
    OK(ordain_world_ids(world, "Unit", &ids, &count));
    OK(ordain_world_entity(world, "Unit", ids[1], &unit));
    OK(ordain_world_get(world, unit, title, &value));
    CHECK(count == 2 && numbers[0] == 15 && numbers[1] == 30 && is_text(&value, "c"));
    CHECK(!bools[0] && bools[1] && members[0] == 0 && members[1] == 1 && ids[1] == 3);

    ordain_value_clear(&value);
    ordain_field *fields[] = {hp, routed, job, title, people};
    for (size_t at = 0; at < COUNT(fields); at++) ordain_field_free(fields[at]);
    ordain_world_free(world);
    ordain_rules_free(rules);
}
