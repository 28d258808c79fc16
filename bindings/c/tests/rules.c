#include "check.h"

static void an_error_holds_every_mistake(void) {
    ordain_rules *rules = NULL;
    ordain_error *error = ordain_rules_compile("global year = 1\nrule r { yaer += 1; x = 2 }", &rules);
    const ordain_value *all = ordain_error_diagnostics(error);
    CHECK(rules == NULL && all->type == ORDAIN_LIST && all->length == 2);
    CHECK(has_number(all->items, "line", 2) && has_number(all->items, "column", 10));
    CHECK(has_text(all->items, "severity", "error") && has_text(all->items, "file", "rules.ord"));
    CHECK(is_text(ordain_value_get(all->items, "hints")->items, "did you mean `year`?"));
    CHECK(strstr(ordain_error_text(error), "rule r { yaer += 1") != NULL);
    FAILS(error, "unknown-name");
    FAILS(ordain_rules_load("no/such/game", &rules), "io");
}

static void a_folder_loads_and_takes_more(void) {
    ordain_rules *rules;
    ordain_value warnings;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_source(builder, "more.ord", "fn idle() = TAX");
    ordain_builder_folder(builder, "crates/ordain-cli/template");
    ordain_builder_allow_links(builder);
    OK(ordain_builder_finish(builder, &rules));
    OK(ordain_rules_warnings(rules, &warnings));
    CHECK(warnings.length == 1 && has_text(warnings.items, "code", "unused"));
    ordain_value_clear(&warnings);
    CHECK(warnings.type == ORDAIN_NONE);
    ordain_rules_free(rules);
}

/* A host function that returns a value for the first town, fails for the second, and sets no result
 * for the third. */
static void height(void *data, ordain_call *call, const ordain_value *args, size_t count) {
    ordain_value x;
    CHECK(count == 2 && is_text(&args[1], "feet"));
    OK(ordain_call_get(call, args[0].entity, *(ordain_field **)data, &x));
    if (x.number == 1) ordain_call_return(call, ordain_number(12.5));
    if (x.number == 2) ordain_call_fail(call, "off the map");
}

static void a_host_function_answers_or_faults(void) {
    ordain_rules *rules;
    ordain_world *world;
    ordain_field *x;
    ordain_value faults;
    const double *xs;
    size_t count;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_source(builder, "map.ord",
                          "extern fn height(t: Town, unit: text): number\nconst SCALE = 1\n"
                          "kind Town { x: number }\n"
                          "rule survey { Town where x < 3 { x = height(it, \"feet\") * SCALE } }\n"
                          "rule again { Town where x == 3 { x = height(it, \"feet\") } }");
    ordain_builder_data(builder, "Town", "x\n1\n2\n3");
    ordain_builder_constant(builder, "SCALE", ordain_number(2));
    ordain_builder_function(builder, "height", height, &x);
    OK(ordain_builder_finish(builder, &rules));
    x = resolve(rules, "Town", "x");
    OK(ordain_world_new(rules, 0, 1, &world));
    OK(ordain_world_tick(world));
    OK(ordain_world_numbers(world, x, &xs, &count));
    CHECK(count == 3 && xs[0] == 25 && xs[1] == 2 && xs[2] == 3);

    OK(ordain_world_take_faults(world, &faults));
    CHECK(faults.length == 2 && has_text(faults.items, "entity", "Town 2"));
    CHECK(has_text(faults.items, "rule", "survey") && has_number(faults.items, "count", 1));
    CHECK(strstr(ordain_value_get(&faults.items[0], "cause")->text, "off the map") != NULL);
    CHECK(strstr(ordain_value_get(&faults.items[1], "cause")->text, "ordain_call_return") != NULL);
    ordain_value_clear(&faults);
    ordain_rules_free(rules);
    ordain_world_free(world);
    ordain_field_free(x);
}

static void limits_stop_a_tick(void) {
    ordain_rules *rules;
    ordain_world *world;
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_source(builder, "a.ord", "global n = 0\nrule r { repeat 5000 { n += 1 } }");
    ordain_builder_limit(builder, "work", 1000);
    ordain_builder_limit(builder, "memory", 1 << 20);
    OK(ordain_builder_finish(builder, &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    FAILS(ordain_world_tick(world), "limit");
    ordain_world_free(world);
    ordain_rules_free(rules);
}

#define FILE_OF(path, bytes) {path, (const uint8_t *)bytes, sizeof bytes - 1}

static void files_load_however_they_were_saved(void) {
    ordain_rules *rules;
    ordain_world *world;
    ordain_entity lima, peru;
    ordain_file game[] = {FILE_OF("a.ord", "\xef\xbb\xbfkind N {\r\n n: key\r\n}"),
                          FILE_OF("data/N.csv", "\xff\xfen\0\n\0P\0e\0r\0\xfa\0")};
    ordain_file mod[] = {FILE_OF("ordain.toml", "name = 'm'\r\nversion = '1.0.0'"),
                         FILE_OF("data/N.csv", "n\nR\xedmac")};
    ordain_builder *builder = ordain_builder_new();
    ordain_builder_files(builder, game, COUNT(game));
    ordain_builder_mod_files(builder, "mods/m", mod, COUNT(mod));
    OK(ordain_builder_finish(builder, &rules));
    OK(ordain_world_new(rules, 0, 1, &world));
    OK(ordain_world_find(world, "N", ordain_text("Perú"), &peru));
    OK(ordain_world_find(world, "N", ordain_text("Rímac"), &lima));
    CHECK((uint32_t)peru == 1 && (uint32_t)lima == 2);
    ordain_world_free(world);
    ordain_rules_free(rules);
    SAYS(ordain_rules_compile("\n# Per\xfa", &rules), "not UTF-8, at \"\\n# Per\xef\xbf\xbd\" in its line 2");
    SAYS(ordain_rules_compile("const A = “a”", &rules), "straight double quotes");
}

void test_rules(void) {
    files_load_however_they_were_saved();
    an_error_holds_every_mistake();
    a_folder_loads_and_takes_more();
    a_host_function_answers_or_faults();
    limits_stop_a_tick();
}
