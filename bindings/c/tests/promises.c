/* Pins the struct layouts and stored values that compiled programs and their files rely on. Never
 * change these expectations. */
#include "check.h"

static void layouts_stay(void) {
    if (sizeof(void *) != 8) return;
    CHECK(sizeof(ordain_value) == 64 && offsetof(ordain_value, number) == 8);
    CHECK(offsetof(ordain_value, entity) == 16 && offsetof(ordain_value, text) == 24);
    CHECK(offsetof(ordain_value, items) == 32 && offsetof(ordain_value, length) == 40);
    CHECK(offsetof(ordain_value, name) == 48);
    CHECK(sizeof(ordain_bytes) == 16 && sizeof(ordain_file) == 24 && sizeof(ordain_random) == 16);
}

static void a_stored_entity_and_a_stored_source_of_draws_still_work(void) {
    ordain_world *world = start(NULL);
    ordain_formula *formula;
    ordain_entity peru;
    ordain_random stored = {{7, 3}};
    double roll;
    OK(ordain_world_find(world, "Nation", ordain_text("Perú"), &peru));
    OK(ordain_formula_compile("1d1000000", NULL, 0, &formula));
    OK(ordain_formula_call(formula, NULL, 0, &stored, &roll));
    CHECK(peru == UINT64_C(0x35350e7a00000001) && roll == 626790);
    ordain_formula_free(formula);
    ordain_world_free(world);
}

void test_promises(void) {
    layouts_stay();
    a_stored_entity_and_a_stored_source_of_draws_still_work();
}
