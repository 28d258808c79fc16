/* An example host that keeps its own map and arrays, and uses rules for the attrition of its
 * forts. */
#include <ordain.h>
#include <stdio.h>
#include <stdlib.h>

enum { FORTS = 4 };

static const char RULES[] =
    "extern fn altitude(fort: number): number\n"
    "kind Fort { men: int in 0..500; hardship = 1 + altitude(id) / 400 }\n"
    "effect relieve(fort: Fort) { fort.men += 100 }\n"
    "rule winter {\n"
    "  Fort { men -= hardship * random(4, 6)% }\n"
    "  Fort where men < 100 { emit calls_for_help(it) }\n"
    "}\n";

static void ok(ordain_error *error) {
    if (!error) return;
    fprintf(stderr, "%s\n", ordain_error_text(error));
    ordain_error_free(error);
    exit(1);
}

static void altitude(void *map, ordain_call *call, const ordain_value *args, size_t count) {
    double fort = args[0].number;
    (void)count;
    if (fort < 1 || fort > FORTS) ordain_call_fail(call, "there is no such fort on the map");
    else ordain_call_return(call, ordain_number(((double *)map)[(int)fort - 1]));
}

static void play_month(ordain_world *world) {
    ordain_value messages;
    ok(ordain_world_tick(world));
    ok(ordain_world_take_messages(world, &messages));
    for (size_t at = 0; at < messages.length; at++) {
        const ordain_value *args = ordain_value_get(&messages.items[at], "args");
        printf("month %d: fort %u calls for help\n", (int)ordain_world_ticks(world),
               (unsigned)args->items[0].entity);
        ok(ordain_world_call(world, "relieve", args->items, args->length));
    }
    ordain_value_clear(&messages);
}

static void show_tooltip(const ordain_rules *rules, const ordain_world *world, uint64_t id) {
    ordain_entity fort;
    ordain_query *query;
    ordain_value tree;
    ok(ordain_world_entity(world, "Fort", id, &fort));
    ordain_value input = ordain_named("fort", ordain_link(fort));
    ok(ordain_rules_query(rules, "fort.hardship", &input, 1, &query));
    ok(ordain_world_explain(world, query, &input, 1, &tree));
    puts(ordain_value_get(&tree, "display")->text);
    ordain_value_clear(&tree);
    ordain_query_free(query);
}

int main(void) {
    double map[FORTS] = {0, 200, 800, 1600}, first_men[FORTS] = {200, 200, 200, 200};
    ordain_rules *rules;
    ordain_world *world;
    ordain_field *men;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_source(builder, "forts.ord", RULES);
    ordain_builder_function(builder, "altitude", altitude, map);
    ok(ordain_builder_finish(builder, &rules));
    ok(ordain_rules_field(rules, "Fort", "men", &men));

    ok(ordain_world_new(rules, 1812, 1, &world));
    ok(ordain_world_spawn_many(world, "Fort", FORTS));
    ok(ordain_world_fill_numbers(world, men, first_men, FORTS));
    for (int month = 0; month < 3; month++) play_month(world);

    /* The player saves, quits, and comes back. */
    ordain_bytes save;
    ok(ordain_world_save(world, &save));
    ordain_world_free(world);
    ok(ordain_world_load(rules, save.data, save.length, false, 1, &world));
    ordain_bytes_clear(&save);
    for (int month = 0; month < 3; month++) play_month(world);

    const double *left;
    size_t forts;
    ok(ordain_world_numbers(world, men, &left, &forts));
    for (size_t at = 0; at < forts; at++) printf("at %4.0f m, %3.0f men are left\n", map[at], left[at]);
    show_tooltip(rules, world, FORTS);

    ordain_field_free(men);
    ordain_world_free(world);
    ordain_rules_free(rules);
    return 0;
}
