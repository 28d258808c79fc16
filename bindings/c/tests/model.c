/* Makes seeded random calls, and compares the world with a plain list of entities and with a second
 * world that gets the same writes but no reads. */
#include <stdio.h>

#include "check.h"

enum { SEEDS = 30, STEPS = 120, ARMIES = 3 };

typedef struct {
    ordain_entity entity, army;
    double hp;
} unit;

typedef struct {
    ordain_world *worlds[2]; /* only the first is read */
    ordain_field *hp, *army;
    ordain_query *total;
    ordain_entity armies[ARMIES];
    unit units[STEPS];
    size_t count;
    uint64_t random;
} game;

#define IN_BOTH(call)                           \
    for (size_t twin = 0; twin < 2; twin++) {   \
        ordain_world *world = it->worlds[twin]; \
        OK(call);                               \
    }

static size_t below(game *it, size_t bound) {
    it->random = it->random * UINT64_C(6364136223846793005) + 1;
    return (size_t)(it->random >> 33) % bound;
}

static void check_unit(const game *it, const unit *expected) {
    ordain_value hp, army;
    OK(ordain_world_get(it->worlds[0], expected->entity, it->hp, &hp));
    OK(ordain_world_get(it->worlds[0], expected->entity, it->army, &army));
    CHECK(hp.number == expected->hp && army.entity == expected->army);
}

static void read_something(game *it) {
    ordain_world *world = it->worlds[0];
    char hash[33];
    ordain_bytes save;
    ordain_value total;
    const double *column;
    size_t count;
    switch (below(it, 4)) {
    case 0: OK(ordain_world_hash(world, hash)); break;
    case 1:
        OK(ordain_world_save(world, &save));
        ordain_bytes_clear(&save);
        break;
    case 2:
        OK(ordain_world_numbers(world, it->hp, &column, &count));
        CHECK(count == it->count);
        break;
    default:
        OK(ordain_world_eval(world, it->total, NULL, 0, &total));
        for (size_t at = 0; at < it->count; at++) total.number -= it->units[at].hp;
        CHECK(total.number == 0);
    }
}

static void spawn(game *it, ordain_entity army, double hp) {
    unit *new = &it->units[it->count++];
    ordain_value fields[] = {ordain_named("army", ordain_link(army)),
                             ordain_named("hp", ordain_number(hp))};
    IN_BOTH(ordain_world_spawn(world, "Unit", fields, 2, &new->entity));
    new->army = army;
    new->hp = hp;
}

static void replace_army(game *it, ordain_entity *army) {
    size_t kept = 0;
    IN_BOTH(ordain_world_destroy(world, *army));
    for (size_t at = 0; at < it->count; at++) {
        if (it->units[at].army != *army) it->units[kept++] = it->units[at];
    }
    it->count = kept;
    IN_BOTH(ordain_world_spawn(world, "Army", NULL, 0, army));
}

static void step(game *it) {
    ordain_entity *army = &it->armies[below(it, ARMIES)];
    double amount = (double)below(it, 100);
    if (it->count < 2 || below(it, 4) == 0) {
        spawn(it, *army, amount);
        return;
    }
    unit *one = &it->units[below(it, it->count)], *other = &it->units[below(it, it->count)];
    ordain_value args[] = {ordain_link(one->entity), ordain_link(other->entity), ordain_number(amount)};
    char script[80];
    switch (below(it, 10)) {
    case 0:
        IN_BOTH(ordain_world_destroy(world, one->entity));
        FAILS(ordain_world_call(it->worlds[0], "give", args, 3), "type-mismatch");
        *one = it->units[--it->count];
        break;
    case 1:
        IN_BOTH(ordain_world_set(world, one->entity, it->hp, ordain_number(amount)));
        one->hp = amount;
        break;
    case 2:
        IN_BOTH(ordain_world_set(world, one->entity, it->army, ordain_link(*army)));
        one->army = *army;
        break;
    case 3:
    case 4:
        IN_BOTH(ordain_world_call(world, "give", args, 3));
        one->hp -= amount;
        other->hp += amount;
        break;
    case 5:
        sprintf(script, "Unit where id == %u { hp += %g }", (unsigned)(uint32_t)one->entity, amount);
        IN_BOTH(ordain_world_apply(world, script));
        one->hp += amount;
        break;
    case 6:
        IN_BOTH(ordain_world_tick(world));
        for (size_t at = 0; at < it->count; at++) it->units[at].hp += 1;
        break;
    case 7:
        if (amount < 30) replace_army(it, army);
        break;
    default: read_something(it); check_unit(it, one);
    }
}

void test_model(void) {
    ordain_rules *rules;
    game state, *it = &state;
    OK(ordain_rules_load("bindings/model", &rules));
    OK(ordain_rules_query(rules, "sum(Unit, hp)", NULL, 0, &it->total));
    it->hp = resolve(rules, "Unit", "hp");
    it->army = resolve(rules, "Unit", "army");
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char hashes[2][33];
        it->random = seed;
        it->count = 0;
        for (size_t at = 0; at < 2; at++) OK(ordain_world_new(rules, seed, 1, &it->worlds[at]));
        for (size_t at = 0; at < ARMIES; at++) {
            IN_BOTH(ordain_world_spawn(world, "Army", NULL, 0, &it->armies[at]));
        }
        for (int done = 0; done < STEPS; done++) step(it);
        for (size_t at = 0; at < it->count; at++) check_unit(it, &it->units[at]);
        IN_BOTH(ordain_world_hash(world, hashes[twin]));
        CHECK(strcmp(hashes[0], hashes[1]) == 0);
        for (size_t at = 0; at < 2; at++) ordain_world_free(it->worlds[at]);
    }
    ordain_field_free(it->hp);
    ordain_field_free(it->army);
    ordain_query_free(it->total);
    ordain_rules_free(rules);
}
