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

void test_misuse(void) {
    a_limit_is_known_by_its_name();
    ordain_world *world = start(NULL);
    null_is_refused_or_ignored(world);
    malformed_values_are_refused(world);
    a_field_of_other_rules_is_refused(world);
    ordain_world_free(world);
}
