#include <stdio.h>
#include <stdlib.h>

#include "check.h"

static const char GAME[] =
    "enum Job { farmer, soldier }\n"
    "global motto: text = \"peace\"\n"
    "kind Nation { name: key; money: decimal(2); people = sum(Pop, size) }\n"
    "kind Pop { nation: parent Nation; job: Job; key(nation, job); size: int in 0..1000 }\n"
    "kind Unit { hp: number; routed: bool; job: Job; title: text }\n"
    "setup { spawn Nation { name = \"Perú\" }; Nation { spawn Pop { size = 100 } } }\n"
    "effect grant(n: Nation, sum: number) { n.money += sum; emit granted(n, [sum]) }\n"
    "rule tax { Pop { nation.money += size * random() } }\n"
    "rule heal { Unit where not routed { hp += 5 } }\n";

void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    exit(1);
}

void check_code(ordain_error *error, const char *code, const char *file, int line) {
    bool matches = strcmp(ordain_error_code(error), code) == 0 && !error == !*code;
    check(matches, error ? ordain_error_text(error) : "there is no error", file, line);
    ordain_error_free(error);
}

void check_text(ordain_error *error, const char *words, const char *file, int line) {
    check(strstr(ordain_error_text(error), words) != NULL, ordain_error_text(error), file, line);
    ordain_error_free(error);
}

bool is_text(const ordain_value *value, const char *text) {
    return value->type == ORDAIN_TEXT && value->length == strlen(text) && !strcmp(value->text, text);
}

bool has_text(const ordain_value *object, const char *name, const char *text) {
    return is_text(ordain_value_get(object, name), text);
}

bool has_number(const ordain_value *object, const char *name, double number) {
    const ordain_value *value = ordain_value_get(object, name);
    return value->type == ORDAIN_NUMBER && value->number == number;
}

ordain_world *start(ordain_rules **rules) {
    ordain_rules *compiled;
    ordain_world *world;
    OK(ordain_rules_compile(GAME, &compiled));
    OK(ordain_world_new(compiled, 7, 1, &world));
    if (rules) *rules = compiled;
    else ordain_rules_free(compiled);
    return world;
}

ordain_field *resolve(const ordain_rules *rules, const char *kind, const char *name) {
    ordain_field *field;
    OK(ordain_rules_field(rules, kind, name, &field));
    return field;
}
