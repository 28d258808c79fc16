/* Collections, items, actions and tooltips. */
#include "check.h"

typedef struct game {
    ordain_rules *rules;
    ordain_world *world;
    ordain_entity city, farm;
} game;

static const ordain_value *part(const ordain_value *object, const char *name) {
    return ordain_value_get(object, name);
}

static void collections_are_lists_and_keys_are_fields(game g) {
    const ordain_value numbers[] = {ordain_number(3), ordain_number(1), ordain_number(3)};
    const ordain_value ally = ordain_link(g.city), goods[] = {ordain_text("iron"), ordain_text("grain")};
    const ordain_value fields[] = {ordain_named("queue", ordain_list(numbers, 3)),
                                   ordain_named("allies", ordain_list(&ally, 1)),
                                   ordain_named("stock.iron", ordain_number(7))};
    const ordain_value queues[] = {ordain_list(numbers, 2), ordain_list(NULL, 0)};
    ordain_field *queue = resolve(g.rules, "City", "queue"), *allies = resolve(g.rules, "City", "allies");
    ordain_field *iron = resolve(g.rules, "City", "stock.iron"), *whole;
    ordain_entity other;
    ordain_value value;
    const double *column;
    size_t count;
    OK(ordain_world_spawn(g.world, "City", fields, COUNT(fields), &other));
    OK(ordain_world_get(g.world, other, queue, &value));
    CHECK(value.type == ORDAIN_LIST && value.length == 3 && value.items[1].number == 1);
    ordain_value_clear(&value);
    OK(ordain_world_get(g.world, g.city, allies, &value));
    CHECK(value.length == 1 && value.items[0].entity == other);
    ordain_value_clear(&value);

    OK(ordain_world_set(g.world, g.city, iron, ordain_number(2)));
    OK(ordain_world_numbers(g.world, iron, &column, &count));
    CHECK(count == 2 && column[0] == 2 && column[1] == 7);
    SAYS(ordain_rules_field(g.rules, "City", "stock", &whole), "such as `stock.grain`");
    FAILS(ordain_world_numbers(g.world, queue, &column, &count), "type-mismatch");
    FAILS(ordain_world_set(g.world, g.city, queue, ordain_list(goods, 2)), "type-mismatch");
    OK(ordain_world_fill(g.world, queue, queues, 2));
    OK(ordain_world_get(g.world, other, queue, &value));
    CHECK(value.type == ORDAIN_LIST && value.length == 0);
    ordain_value_clear(&value);

    OK(ordain_world_set_global(g.world, "seen", ordain_list(goods, 2)));
    OK(ordain_world_global(g.world, "seen", &value));
    CHECK(value.length == 2 && is_text(value.items, "grain"));
    ordain_value_clear(&value);
    ordain_field_free(queue);
    ordain_field_free(allies);
    ordain_field_free(iron);
}

static void items_can_only_be_read(game g) {
    ordain_field *cost = resolve(g.rules, "Building", "cost");
    const double costs[] = {1, 2};
    ordain_entity made;
    ordain_value value;
    FAILS(ordain_world_set(g.world, g.farm, cost, ordain_number(1)), "not-assignable");
    FAILS(ordain_world_fill_numbers(g.world, cost, costs, 2), "not-assignable");
    FAILS(ordain_world_spawn(g.world, "Building", NULL, 0, &made), "not-assignable");
    FAILS(ordain_world_destroy(g.world, g.farm), "not-assignable");
    OK(ordain_world_get(g.world, g.farm, cost, &value));
    CHECK(value.number == 10);
    ordain_field_free(cost);
}

static void actions_are_listed(game g) {
    const ordain_value mint = ordain_text("Mint");
    ordain_value value;
    OK(ordain_rules_actions(g.rules, &value));
    CHECK(value.length == 3 && is_text(&value.items[2], "look"));
    ordain_value_clear(&value);
    OK(ordain_world_offers(g.world, g.city, &value));
    CHECK(value.length == 3 && has_text(value.items, "title", "Build Farm"));
    CHECK(part(value.items, "args")->items[0].entity == g.farm && part(value.items, "open")->number == 1);
    CHECK(part(&value.items[2], "args")->items[0].type == ORDAIN_NONE);
    ordain_value_clear(&value);
    OK(ordain_world_offers(g.world, 0, &value));
    CHECK(value.length == 1 && has_text(value.items, "action", "look"));
    ordain_value_clear(&value);
    OK(ordain_world_offer(g.world, g.city, "build", &mint, 1, &value));
    CHECK(part(&value, "open")->number == 0 && is_text(part(&value, "reasons")->items, "Costs 99 gold"));
    ordain_value_clear(&value);
}

static void takes(game g, const char *action, ordain_value arg, const char *outcome) {
    ordain_value taken;
    OK(ordain_world_take(g.world, g.city, action, &arg, 1, &taken));
    CHECK(has_text(&taken, "outcome", outcome));
    CHECK((part(&taken, "done")->number == 1) == !strcmp(outcome, "done"));
    CHECK((part(&taken, "fault")->type == ORDAIN_TEXT) == !strcmp(outcome, "faulted"));
    ordain_value_clear(&taken);
}

static void an_action_is_all_or_nothing(game g) {
    const ordain_value farm = ordain_link(g.farm);
    char before[33], after[33];
    ordain_value value;
    OK(ordain_world_hash(g.world, before));
    OK(ordain_world_preview_action(g.world, g.city, "build", &farm, 1, &value));
    CHECK(has_text(part(&value, "taken"), "outcome", "done"));
    CHECK(strstr(part(&value, "display")->text, "gold 20 → 10") != NULL);
    ordain_value_clear(&value);
    takes(g, "build", ordain_text("Mint"), "closed");
    takes(g, "share", ordain_number(0), "faulted");
    FAILS(ordain_world_take(g.world, g.city, "biuld", &farm, 1, &value), "unknown-action");
    FAILS(ordain_world_take(g.world, 0, "build", &farm, 1, &value), "type-mismatch");
    SAYS(ordain_world_take(g.world, g.city, "build", &farm, 1, NULL), "NULL");
    OK(ordain_world_hash(g.world, after));
    CHECK(strcmp(before, after) == 0);
    takes(g, "build", farm, "done");
    takes(g, "build", farm, "not-offered");
    OK(ordain_world_offer(g.world, g.city, "build", &farm, 1, &value));
    CHECK(value.type == ORDAIN_NONE);
}

static void a_tooltip_has_lines_by_title(game g) {
    const ordain_value city = ordain_named("city", ordain_link(g.city));
    ordain_query *query;
    ordain_value tooltip;
    takes(g, "build", ordain_text("Farm"), "done");
    OK(ordain_rules_query(g.rules, "city.food", &city, 1, &query));
    OK(ordain_world_tooltip(g.world, query, &city, 1, &tooltip));
    CHECK(has_number(&tooltip, "value", 3) && part(&tooltip, "lines")->length == 2);
    CHECK(has_text(&part(&tooltip, "lines")->items[1], "title", "Farm"));
    CHECK(strstr(part(&tooltip, "display")->text, "Farm") != NULL);
    ordain_value_clear(&tooltip);
    ordain_query_free(query);
}

void test_content(void) {
    void (*const tests[])(game) = {collections_are_lists_and_keys_are_fields, items_can_only_be_read,
                                   actions_are_listed, an_action_is_all_or_nothing,
                                   a_tooltip_has_lines_by_title};
    game g;
    OK(ordain_rules_load("bindings/content", &g.rules));
    for (size_t at = 0; at < COUNT(tests); at++) {
        OK(ordain_world_new(g.rules, 0, 1, &g.world));
        OK(ordain_world_spawn(g.world, "City", NULL, 0, &g.city));
        OK(ordain_world_find(g.world, "Building", ordain_text("Farm"), &g.farm));
        tests[at](g);
        ordain_world_free(g.world);
    }
    ordain_rules_free(g.rules);
}
