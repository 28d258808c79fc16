#include "check.h"

static void entities_are_spawned_found_changed_and_destroyed(ordain_rules *rules, ordain_world *world) {
    ordain_field *size = resolve(rules, "Pop", "size"), *people = resolve(rules, "Nation", "people");
    ordain_entity peru, army, found;
    ordain_value value;
    OK(ordain_world_find(world, "Nation", ordain_text("Perú"), &peru));
    ordain_value fields[] = {ordain_named("nation", ordain_link(peru)),
                             ordain_named("job", ordain_text("soldier"))};
    OK(ordain_world_spawn(world, "Pop", fields, COUNT(fields), &army));
    FAILS(ordain_world_spawn(world, "Pop", fields, COUNT(fields), &found), "fault");
    OK(ordain_world_find(world, "Pop", ordain_list(fields, 2), &found));
    CHECK(found == army && (uint32_t)army == 2);
    OK(ordain_world_entity(world, "Nation", 1, &found));
    CHECK(found == peru);

    OK(ordain_world_set(world, army, size, ordain_number(5000)));
    FAILS(ordain_world_set(world, army, size, ordain_bool(true)), "type-mismatch");
    OK(ordain_world_get(world, peru, people, &value));
    CHECK(value.type == ORDAIN_NUMBER && value.number == 1100);

    OK(ordain_world_destroy(world, peru));
    FAILS(ordain_world_destroy(world, army), "no-entity");
    FAILS(ordain_world_get(world, army, size, &value), "no-entity");
    OK(ordain_world_find(world, "Nation", ordain_text("Perú"), &found));
    CHECK(found == 0);
    ordain_field_free(size);
    ordain_field_free(people);
}

static void a_resolved_effect_does_the_same(ordain_rules *rules, ordain_world *world) {
    ordain_entity peru;
    ordain_effect *grant, *foreign;
    ordain_rules *others;
    ordain_world *by_name;
    char hashes[2][33];
    OK(ordain_world_entity(world, "Nation", 1, &peru));
    ordain_value args[9] = {ordain_link(peru), ordain_number(2.5)};
    FAILS(ordain_rules_effect(rules, "grunt", &grant), "unknown-effect");
    OK(ordain_rules_effect(rules, "grant", &grant));
    OK(ordain_rules_compile("effect grant() {}", &others));
    OK(ordain_rules_effect(others, "grant", &foreign));
    OK(ordain_world_clone(world, &by_name));

    OK(ordain_world_call(by_name, "grant", args, 2));
    OK(ordain_world_call_effect(world, grant, args, 2));
    FAILS(ordain_world_call_effect(world, grant, args, COUNT(args)), "wrong-arguments");
    FAILS(ordain_world_call_effect(world, NULL, args, 2), "wrong-arguments");
    FAILS(ordain_world_call_effect(world, foreign, NULL, 0), "wrong-rules");
    args[1] = ordain_text("much");
    FAILS(ordain_world_call_effect(world, grant, args, 2), "type-mismatch");
    OK(ordain_world_hash(world, hashes[0]));
    OK(ordain_world_hash(by_name, hashes[1]));
    CHECK(strcmp(hashes[0], hashes[1]) == 0);

    ordain_world_free(by_name);
    ordain_effect_free(foreign);
    ordain_effect_free(grant);
    ordain_rules_free(others);
}

static void effects_and_scripts_send_messages(ordain_rules *rules, ordain_world *world) {
    ordain_entity peru;
    ordain_value messages, motto;
    (void)rules;
    OK(ordain_world_entity(world, "Nation", 1, &peru));
    ordain_value args[] = {ordain_link(peru), ordain_number(2.5)};
    OK(ordain_world_call(world, "grant", args, COUNT(args)));
    FAILS(ordain_world_call(world, "grant", args, 1), "wrong-arguments");
    OK(ordain_world_set_global(world, "motto", ordain_text("¡sí!")));
    OK(ordain_world_apply(world, "log motto; motto = \"\""));
    OK(ordain_world_global(world, "motto", &motto));
    CHECK(is_text(&motto, ""));

    OK(ordain_world_take_messages(world, &messages));
    const ordain_value *sent = ordain_value_get(messages.items, "args")->items;
    CHECK(messages.length == 2 && has_text(messages.items, "name", "granted"));
    CHECK(sent[0].entity == peru && sent[1].items[0].number == 2.5);
    CHECK(has_text(&messages.items[1], "type", "log") && has_text(&messages.items[1], "text", "¡sí!"));
    ordain_value_clear(&messages);
    ordain_value_clear(&motto);
}

static bool agree(const ordain_world *a, const ordain_world *b) {
    char of_a[33], of_b[33];
    OK(ordain_world_hash(a, of_a));
    OK(ordain_world_hash(b, of_b));
    CHECK(strlen(of_a) == 32);
    return strcmp(of_a, of_b) == 0;
}

static void saves_and_clones_go_on_alike(ordain_rules *rules, ordain_world *world) {
    ordain_world *clone, *loaded;
    ordain_bytes save;
    OK(ordain_world_tick(world));
    OK(ordain_world_clone(world, &clone));
    OK(ordain_world_save(world, &save));
    FAILS(ordain_world_load(rules, save.data, save.length - 1, false, 1, &loaded), "bad-save");
    OK(ordain_world_load(rules, save.data, save.length, false, 1, &loaded));
    OK(ordain_world_tick(world));
    OK(ordain_world_tick(loaded));
    CHECK(agree(world, loaded) && !agree(world, clone));
    CHECK(ordain_world_ticks(loaded) == 2 && ordain_world_ticks(clone) == 1);
    ordain_bytes_clear(&save);
    ordain_bytes_clear(&save);
    ordain_world_free(clone);
    ordain_world_free(loaded);
}

static void a_query_gives_its_value_and_its_reasons(ordain_rules *rules, ordain_world *world) {
    ordain_query *query;
    ordain_value value, tree, need = ordain_named("need", ordain_number(500));
    OK(ordain_rules_query(rules, "sum(Pop, size) > need", &need, 1, &query));
    OK(ordain_world_eval(world, query, &need, 1, &value));
    CHECK(value.type == ORDAIN_BOOL && value.number == 0);
    OK(ordain_world_explain(world, query, &need, 1, &tree));
    const ordain_value *parts = ordain_value_get(&tree, "parts")->items;
    CHECK(has_text(parts, "text", "sum(Pop, size)") && has_number(parts, "value", 100));
    CHECK(ordain_value_get(&tree, "holds")->type == ORDAIN_BOOL);
    CHECK(strstr(ordain_value_get(&tree, "display")->text, "need → 500") != NULL);
    ordain_value_clear(&tree);
    ordain_query_free(query);
}

void test_worlds(void) {
    void (*const tests[])(ordain_rules *, ordain_world *) = {
        entities_are_spawned_found_changed_and_destroyed,
        a_resolved_effect_does_the_same,
        effects_and_scripts_send_messages,
        saves_and_clones_go_on_alike,
        a_query_gives_its_value_and_its_reasons,
    };
    for (size_t at = 0; at < COUNT(tests); at++) {
        ordain_rules *rules;
        ordain_world *world = start(&rules);
        tests[at](rules, world);
        ordain_world_free(world);
        ordain_rules_free(rules);
    }
}
