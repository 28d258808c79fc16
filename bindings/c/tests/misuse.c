#include "check.h"

#define REFUSED(call) FAILS(call, "wrong-arguments")

static void null_is_refused_or_ignored(ordain_world *world) {
    ordain_rules *rules;
    ordain_entity entity;
    ordain_value value;
    REFUSED(ordain_rules_compile(NULL, &rules));
    REFUSED(ordain_rules_compile("", NULL));
    REFUSED(ordain_world_tick(NULL));
    SAYS(ordain_world_get(world, 0, NULL, &value), "`field` is NULL");
    REFUSED(ordain_world_call(world, "grant", NULL, 2));
    REFUSED(ordain_world_spawn(world, "Unit", NULL, 0, NULL));
    OK(ordain_world_entity(world, "Unit", 1, &entity));
    CHECK(entity == 0);

    ordain_builder *builder = ordain_builder_new();
    ordain_builder_function(builder, "f", NULL, NULL);
    REFUSED(ordain_builder_finish(builder, &rules));
    REFUSED(ordain_builder_finish(ordain_builder_new(), NULL));
    ordain_builder_free(ordain_builder_new());
    ordain_builder_source(NULL, "a.ord", "");
    ordain_world_free(NULL);
    ordain_value_clear(NULL);
    ordain_bytes_clear(NULL);
    CHECK(ordain_value_get(ordain_value_get(NULL, "a"), NULL)->type == ORDAIN_NONE);
    CHECK(ordain_error_diagnostics(NULL)->length == 0 && ordain_world_ticks(NULL) == 0);
}

static void malformed_values_are_refused(ordain_world *world) {
    ordain_entity entity;
    ordain_value unnamed = ordain_number(1), unknown = ordain_none(), endless, borrowed = ordain_text("x");
    unknown.type = 99;
    endless = ordain_list(&endless, 1);
    FAILS(ordain_world_set_global(world, "motto", ordain_text("caf\xe9")), "encoding");
    REFUSED(ordain_world_set_global(world, "motto", unknown));
    REFUSED(ordain_world_set_global(world, "motto", endless));
    REFUSED(ordain_world_spawn(world, "Unit", &unnamed, 1, &entity));
    REFUSED(ordain_world_call(world, "grant", &unnamed, SIZE_MAX));
    FAILS(ordain_world_spawn_many(world, "Unit", SIZE_MAX), "limit");
    FAILS(ordain_world_destroy(world, UINT64_MAX), "no-entity");
    ordain_value_clear(&borrowed);
}

static void a_field_of_other_rules_is_refused(ordain_world *world) {
    ordain_rules *others;
    const double *numbers;
    size_t count;
    ordain_world_free(start(&others));
    ordain_field *hp = resolve(others, "Unit", "hp");
    FAILS(ordain_world_numbers(world, hp, &numbers, &count), "wrong-rules");
    ordain_field_free(hp);
    ordain_rules_free(others);
}

static void a_limit_is_known_by_its_name(void) {
    ordain_context *context;
    ordain_formula *formula;
    OK(ordain_context_new("ordain", &context));
    ordain_context_limit(context, "nesting", 2);
    FAILS(ordain_context_compile(context, "((((1))))", &formula), "limit");
    ordain_context_limit(context, "wrok", 2);
    SAYS(ordain_context_compile(context, "1", &formula), "there is no limit `wrok`");
    ordain_context_free(context);
}

static void text_with_no_length_ends_at_its_nul(ordain_world *world) {
    ordain_value given = ordain_none(), motto;
    given.type = ORDAIN_TEXT;
    given.text = "war";
    OK(ordain_world_set_global(world, "motto", given));
    OK(ordain_world_global(world, "motto", &motto));
    CHECK(is_text(&motto, "war"));
    ordain_value_clear(&motto);
}

static void a_half_done_tick_must_be_accepted(void) {
    ordain_rules *rules;
    ordain_world *world;
    ordain_bytes save;
    OK(ordain_rules_compile("global x = 0\nrule r { x += 1; if x == 1 { repeat 1e12 { x += 1 } } }", &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    FAILS(ordain_world_tick(world), "limit");
    CHECK(ordain_world_is_interrupted(world) && !ordain_world_is_interrupted(NULL));
    FAILS(ordain_world_tick(world), "interrupted");
    FAILS(ordain_world_save(world, &save), "interrupted");
    OK(ordain_world_accept_interrupted_tick(world));
    OK(ordain_world_tick(world));
    CHECK(!ordain_world_is_interrupted(world));
    ordain_world_free(world);
    ordain_rules_free(rules);
}

void test_misuse(void) {
    a_half_done_tick_must_be_accepted();
    a_limit_is_known_by_its_name();
    ordain_world *world = start(NULL);
    null_is_refused_or_ignored(world);
    malformed_values_are_refused(world);
    text_with_no_length_ends_at_its_nul(world);
    a_field_of_other_rules_is_refused(world);
    ordain_world_free(world);
}
