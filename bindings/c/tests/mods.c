/* Mods, stats, events, previews and reloading. */
#include "check.h"

static const char GAME[] =
    "const BONUS = 2\n"
    "global gold: int = 10\n"
    "kind Unit { stat attack: number = 10; threat = attack * 2 }\n"
    "modifier drilled on Unit { attack += BONUS }\n"
    "setup { spawn Unit }\n"
    "event leave on Unit mean 1 once per entity {\n"
    "  title \"Leave\"\n"
    "  option drill \"Drill\" { attach drilled for 3 }\n"
    "  option feast \"Feast\" where gold > 50 { gold -= 50 }\n"
    "}\n";

static ordain_error *choose(void *option, ordain_world *clone) {
    return ordain_world_choose(clone, "leave", 1, option);
}

static void a_claimed_event_waits_for_its_choice(ordain_world *world, ordain_entity unit) {
    ordain_value choices, messages, preview, word;
    OK(ordain_world_claim(world, unit, true));
    OK(ordain_world_tick(world));
    OK(ordain_world_take_messages(world, &messages));
    CHECK(has_text(messages.items, "type", "event") && has_text(messages.items, "title", "Leave"));

    OK(ordain_world_set_language(world, "fr"));
    OK(ordain_world_translate(world, "drilled", &word));
    OK(ordain_world_choices(world, &choices));
    const ordain_value *feast = &ordain_value_get(choices.items, "options")->items[1];
    CHECK(choices.length == 1 && ordain_value_get(choices.items, "entity")->entity == unit);
    CHECK(has_text(choices.items, "title", "Permission") && is_text(&word, "Aguerri"));
    CHECK(has_number(choices.items, "id", 1) && ordain_value_get(feast, "is_open")->number == 0);
    CHECK(has_text(ordain_value_get(feast, "condition"), "text", "gold > 50"));

    FAILS(ordain_world_preview(world, choose, "feast", &preview), "bad-choice");
    OK(ordain_world_preview(world, choose, "drill", &preview));
    CHECK(strstr(ordain_value_get(&preview, "display")->text, "attack 10 → 15") != NULL);
    CHECK(has_text(ordain_value_get(&preview, "changes")->items, "kind", "Unit"));
    OK(choose("drill", world));
    ordain_value *results[] = {&choices, &messages, &preview, &word};
    for (size_t at = 0; at < COUNT(results); at++) ordain_value_clear(results[at]);
}

static void a_stat_is_copied_and_explained(ordain_rules *rules, ordain_world *world, ordain_entity unit) {
    ordain_field *fields[] = {resolve(rules, "Unit", "attack"), resolve(rules, "Unit", "threat"), NULL};
    ordain_query *query;
    ordain_value tree, input = ordain_named("u", ordain_link(unit));
    double copied[3];
    const double *lent;
    size_t count;
    OK(ordain_field_base(fields[0], &fields[2]));
    FAILS(ordain_world_numbers(world, fields[0], &lent, &count), "wrong-arguments");
    FAILS(ordain_world_copy_numbers(world, fields[0], copied, 3), "wrong-arguments");
    for (size_t at = 0; at < COUNT(fields); at++) {
        OK(ordain_world_copy_numbers(world, fields[at], &copied[at], 1));
        ordain_field_free(fields[at]);
    }
    CHECK(copied[0] == 15 && copied[1] == 30 && copied[2] == 10);

    OK(ordain_rules_query(rules, "u.attack", &input, 1, &query));
    OK(ordain_world_explain(world, query, &input, 1, &tree));
    CHECK(has_number(&tree, "value", 15) && ordain_value_get(&tree, "lines")->length == 2);
    ordain_value_clear(&tree);
    ordain_query_free(query);
}

static void other_rules_take_over(ordain_world *world) {
    ordain_rules *poorer;
    ordain_world *loaded;
    ordain_bytes save;
    ordain_value dropped, gold;
    OK(ordain_rules_compile("global gold: int\nrule r { gold -= 1 }", &poorer));
    OK(ordain_world_save(world, &save));
    OK(ordain_world_load(poorer, save.data, save.length, true, 1, &loaded));
    OK(ordain_world_warnings(loaded, &dropped));
    CHECK(dropped.length > 0);
    FAILS(ordain_world_reload(world, poorer, false), "save-mismatch");
    OK(ordain_world_reload(world, poorer, true));
    OK(ordain_world_tick(world));
    OK(ordain_world_global(world, "gold", &gold));
    CHECK(gold.number == 9);
    ordain_value_clear(&dropped);
    ordain_bytes_clear(&save);
    ordain_world_free(loaded);
    ordain_rules_free(poorer);
}

void test_mods(void) {
    ordain_rules *rules;
    ordain_world *world;
    ordain_entity unit;
    ordain_value overrides;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_source(builder, "game.ord", GAME);
    ordain_builder_locale(builder, "fr", "leave = Permission\ndrilled = Aguerri\n");
    ordain_builder_mod(builder, "bindings/c/tests/drill");
    OK(ordain_builder_finish(builder, &rules));
    OK(ordain_rules_overrides(rules, &overrides));
    CHECK(overrides.length == 1 && has_text(overrides.items, "package", "drill"));
    OK(ordain_world_new(rules, 0, 1, &world));
    OK(ordain_world_entity(world, "Unit", 1, &unit));

    a_claimed_event_waits_for_its_choice(world, unit);
    a_stat_is_copied_and_explained(rules, world, unit);
    other_rules_take_over(world);
    ordain_value_clear(&overrides);
    ordain_world_free(world);
    ordain_rules_free(rules);
}
