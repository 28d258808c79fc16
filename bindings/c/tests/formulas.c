#include <math.h>

#include "check.h"

static void numbers_go_in_singly_or_as_columns(void) {
    ordain_formula *share;
    ordain_value tree;
    double result, food[] = {12, 12, 12}, mouths[] = {4, 0, 8};
    OK(ordain_formula_compile("food / mouths", (const char *[]){"food", "mouths"}, 2, &share));
    OK(ordain_formula_call(share, (double[]){9, 2}, 2, NULL, &result));
    CHECK(result == 4.5);
    FAILS(ordain_formula_call(share, (double[]){9, 0}, 2, NULL, &result), "fault");
    FAILS(ordain_formula_call(share, food, 1, NULL, &result), "wrong-arguments");
    OK(ordain_formula_call_each(share, (const double *[]){food, mouths}, 2, 3, NULL, food));
    CHECK(food[0] == 3 && isnan(food[1]) && food[2] == 1.5);

    ordain_value inputs[] = {ordain_number(9), ordain_number(2)};
    OK(ordain_formula_explain(share, ordain_list(inputs, 2), NULL, &tree));
    CHECK(has_text(&tree, "display", "food / mouths → 4.5\n├─ food → 9\n└─ mouths → 2"));
    ordain_value_clear(&tree);
    ordain_formula_free(share);
}

static void draws_follow_the_callers_source(void) {
    ordain_formula *luck;
    ordain_value outcome;
    ordain_random singly = ordain_random_new(7), together = singly;
    double first, rolls[2];
    OK(ordain_formula_compile("random()", NULL, 0, &luck));
    FAILS(ordain_formula_call(luck, NULL, 0, NULL, &first), "random-not-allowed");
    OK(ordain_formula_call(luck, NULL, 0, &singly, &first));
    OK(ordain_formula_eval(luck, ordain_none(), &singly, &outcome));
    OK(ordain_formula_call_each(luck, NULL, 0, 2, &together, rolls));
    CHECK(rolls[0] == first && has_number(&outcome, "value", rolls[1]) && rolls[0] != rolls[1]);
    CHECK(memcmp(&singly, &together, sizeof singly) == 0);
    ordain_value_clear(&outcome);
    ordain_formula_free(luck);
}

static void scaled(void *data, ordain_call *call, const ordain_value *args, size_t count) {
    CHECK(count == 1);
    ordain_call_return(call, ordain_number(args[0].number * *(double *)data));
}

static void a_context_offers_a_dialect_objects_and_functions(void) {
    ordain_context *context;
    ordain_formula *heal;
    ordain_value outcome, warnings;
    double scale = 3;
    ordain_value wounds[] = {ordain_number(10), ordain_number(5)};
    ordain_value hero = ordain_named("wounds", ordain_list(wounds, 2));
    ordain_value inputs[] = {ordain_named("hero", ordain_object(&hero, 1)),
                             ordain_named("money", ordain_number(90))};
    FAILS(ordain_context_new("lua", &context), "wrong-arguments");
    OK(ordain_context_new("silvertree", &context));
    for (size_t at = 0; at < COUNT(inputs); at++) ordain_context_input(context, inputs[at].name, inputs[at]);
    ordain_context_function(context, "scaled(x: number): number", scaled, &scale);
    OK(ordain_context_compile(context, "set(money, money - scaled(sum(hero.wounds)) + tip)", &heal));
    ordain_context_free(context);

    OK(ordain_formula_warnings(heal, &warnings));
    CHECK(warnings.length == 1 && has_text(warnings.items, "message", "unknown name `tip` reads as 0"));
    OK(ordain_formula_eval(heal, ordain_object(inputs, 2), NULL, &outcome));
    CHECK(has_number(ordain_value_get(&outcome, "set"), "money", 45));
    ordain_value_clear(&warnings);
    ordain_value_clear(&outcome);
    ordain_formula_free(heal);
}

void test_formulas(void) {
    numbers_go_in_singly_or_as_columns();
    draws_follow_the_callers_source();
    a_context_offers_a_dialect_objects_and_functions();
}
