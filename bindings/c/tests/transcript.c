/* Plays bindings/transcript/script.txt, whose README describes it, and prints its transcript. */
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { MOST_WORDS = 8, MOST_ITEMS = 32 };

/* Returns from a command if a call fails. */
#define TRY(call) \
    do { \
        ordain_error *failure = (call); \
        if (failure) return failure; \
    } while (0)
#define IS(name) (strcmp(command, name) == 0)

static ordain_rules *rules;
static ordain_world *world, *other;
static ordain_bytes save;
static ordain_feed *feed;
static ordain_checkpoint *checkpoints[2];
static ordain_entity spawned;

/* The line that is being played, and what it has made. `play` resets all of this. */
static const char *command;
static char *words[MOST_WORDS];
static size_t word_count, item_count;
static ordain_value args[MOST_WORDS], items[MOST_ITEMS], result;
static ordain_field *field;
static ordain_query *query;
static ordain_formula *formula;
static char texts[MOST_WORDS][128];

static int by_name(const void *a, const void *b) {
    return strcmp(((const ordain_value *)a)->name, ((const ordain_value *)b)->name);
}

static void show_number(double number) {
    char digits[64];
    int end = snprintf(digits, sizeof digits, "%.6f", number);
    while (digits[end - 1] == '0') end--;
    printf("%.*s", digits[end - 1] == '.' ? end - 1 : end, digits);
}

static void show(const ordain_value *value) {
    ordain_value sorted[MOST_ITEMS], kind;
    size_t count = 0;
    switch (value->type) {
    case ORDAIN_NUMBER: show_number(value->number); break;
    case ORDAIN_BOOL: printf("%s", value->number != 0 ? "true" : "false"); break;
    case ORDAIN_TEXT:
        putchar('"');
        for (const char *at = value->text; *at; at++) {
            if (strchr("\\\"\n", *at)) putchar('\\');
            putchar(*at == '\n' ? 'n' : *at);
        }
        putchar('"');
        break;
    case ORDAIN_ENTITY:
        OK(ordain_rules_kind_name(rules, value->entity, &kind));
        printf("%s#%lu", kind.text, (unsigned long)(uint32_t)value->entity);
        ordain_value_clear(&kind);
        break;
    case ORDAIN_LIST:
        putchar('[');
        for (size_t at = 0; at < value->length; at++) {
            printf("%s", at > 0 ? ", " : "");
            show(&value->items[at]);
        }
        putchar(']');
        break;
    case ORDAIN_OBJECT:
        CHECK(value->length <= MOST_ITEMS);
        for (size_t at = 0; at < value->length; at++) {
            if (value->items[at].type != ORDAIN_NONE) sorted[count++] = value->items[at];
        }
        qsort(sorted, count, sizeof *sorted, by_name);
        putchar('{');
        for (size_t at = 0; at < count; at++) {
            printf("%s%s: ", at > 0 ? ", " : "", sorted[at].name);
            show(&sorted[at]);
        }
        putchar('}');
        break;
    default: printf("none");
    }
}

/* Ends `text` at the first `separator`, and returns what follows that, or NULL if there is none. */
static char *split(char *text, const char *separator) {
    char *found = strstr(text, separator);
    if (!found) return NULL;
    *found = '\0';
    return found + strlen(separator);
}

static ordain_value value_of(char *word) {
    ordain_entity entity;
    char *rest;
    if (*word == '[') {
        size_t first = item_count;
        split(++word, "]");
        for (; word && *word; word = rest) {
            rest = split(word, ",");
            ordain_value item = value_of(word);
            items[item_count++] = item;
        }
        return ordain_list(items + first, item_count - first);
    }
    if ((rest = split(word, "#"))) {
        OK(ordain_world_entity(world, word, strtoul(rest, NULL, 10), &entity));
        return ordain_link(entity);
    }
    if (!strcmp(word, "$")) return ordain_link(spawned);
    if (!strcmp(word, "none")) return ordain_none();
    if (!strcmp(word, "true") || !strcmp(word, "false")) return ordain_bool(*word == 't');
    return *word >= '0' && *word <= '9' ? ordain_number(strtod(word, NULL)) : ordain_text(word);
}

/* Reads the words from `first` on into `args`, with their names if any, and returns their count. */
static size_t read_args(size_t first) {
    for (size_t at = first; at < word_count; at++) {
        char *rest = split(words[at], "=");
        args[at - first] = rest ? ordain_named(words[at], value_of(rest)) : value_of(words[at]);
    }
    return word_count - first;
}

static uint64_t number(size_t at) { return strtoul(words[at], NULL, 10); }

static ordain_entity subject(void) { return value_of(words[0]).entity; }

/* Reads an entity, and looks up the field that the next word names. */
static ordain_error *read_cell(ordain_entity *entity) {
    ordain_value kind;
    *entity = subject();
    TRY(ordain_rules_kind_name(rules, *entity, &kind));
    ordain_error *error = ordain_rules_field(rules, kind.text, words[1], &field);
    ordain_value_clear(&kind);
    return error;
}

static ordain_error *give(ordain_value value) {
    result = value;
    return NULL;
}

static ordain_error *give_ids(const uint32_t *ids, size_t count) {
    for (size_t at = 0; at < count; at++) items[at] = ordain_number(ids[at]);
    return give(ordain_list(items, count));
}

static void twice(void *data, ordain_call *call, const ordain_value *given, size_t count) {
    CHECK(!data && count == 1);
    ordain_call_return(call, ordain_number(2 * given->number));
}

static ordain_error *apply_to(void *statements, ordain_world *clone) {
    return ordain_world_apply(clone, statements);
}

static void note_phase(void *data, const ordain_value *phase, const ordain_world *now) {
    char hash[33];
    CHECK(!data && item_count < MOST_WORDS);
    OK(ordain_world_hash(now, hash));
    snprintf(texts[item_count], sizeof *texts, "%s %s", ordain_value_get(phase, "title")->text, hash);
    items[item_count] = ordain_text(texts[item_count]);
    item_count++;
}

static ordain_error *replace_rules(void) {
    ordain_rules *made;
    if (IS("load")) {
        ordain_builder *builder = ordain_builder_new();
        ordain_builder_folder(builder, words[0]);
        for (size_t at = 1; at < word_count; at++) ordain_builder_mod(builder, words[at]);
        ordain_builder_function(builder, "twice", twice, NULL);
        TRY(ordain_builder_finish(builder, &made));
    } else {
        TRY(ordain_rules_compile(words[0], &made));
    }
    ordain_rules_free(rules);
    rules = made;
    return NULL;
}

static ordain_error *replace_world(void) {
    ordain_world *made, **place = IS("clone") ? &other : &world;
    TRY(IS("new")     ? ordain_world_new(rules, number(0), 1, &made)
        : IS("empty") ? ordain_world_empty(rules, number(0), 1, &made)
        : IS("clone") ? ordain_world_clone(world, &made)
                      : ordain_world_load(rules, save.data, save.length, false, 1, &made));
    ordain_world_free(*place);
    *place = made;
    return NULL;
}

static ordain_error *replace_feed(void) {
    ordain_feed *made;
    TRY(IS("feed") ? ordain_feed_new(rules, &made)
                   : ordain_feed_of(rules, (const char *const *)words, word_count, &made));
    ordain_feed_free(feed);
    feed = made;
    return NULL;
}

static ordain_error *replace_checkpoint(void) {
    ordain_checkpoint *made = NULL;
    if (IS("checkpoint")) TRY(ordain_world_checkpoint(world, &made));
    ordain_checkpoint_free(checkpoints[number(0)]);
    checkpoints[number(0)] = made;
    return NULL;
}

/* Runs a command that has no result, or clears `is_known`. */
static ordain_error *change(bool *is_known) {
    ordain_entity entity;
    if (IS("load") || IS("compile")) return replace_rules();
    if (IS("new") || IS("empty") || IS("clone") || IS("restore")) return replace_world();
    if (IS("feed") || IS("feed_of")) return replace_feed();
    if (IS("checkpoint") || IS("release")) return replace_checkpoint();
    if (IS("roll_back")) return ordain_world_roll_back(world, checkpoints[number(0)]);
    if (IS("reload")) return ordain_world_reload(world, rules, *words[0] == 't');
    if (IS("set_seed")) return ordain_world_set_seed(world, number(0));
    if (IS("tick")) return ordain_world_tick(world);
    if (IS("accept_interrupted_tick")) return ordain_world_accept_interrupted_tick(world);
    if (IS("spawn_many")) return ordain_world_spawn_many(world, words[0], (size_t)number(1));
    if (IS("set_global")) return ordain_world_set_global(world, words[0], value_of(words[1]));
    if (IS("call")) return ordain_world_call(world, words[0], args, read_args(1));
    if (IS("apply")) return ordain_world_apply_with(world, words[0], args, read_args(1), &result);
    if (IS("claim")) return ordain_world_claim(world, subject(), *words[1] == 't');
    if (IS("choose")) return ordain_world_choose(world, words[0], number(1), words[2]);
    if (IS("set_language")) return ordain_world_set_language(world, words[0]);
    if (IS("trace_global")) return ordain_world_trace_global(world, words[0]);
    if (IS("stop_tracing")) return ordain_world_stop_tracing(world);
    if (IS("set") || IS("trace")) {
        TRY(read_cell(&entity));
        return IS("set") ? ordain_world_set(world, entity, field, value_of(words[2]))
                         : ordain_world_trace(world, entity, field);
    }
    if (IS("fill")) {
        TRY(ordain_rules_field(rules, words[0], words[1], &field));
        return ordain_world_fill(world, field, args, read_args(2));
    }
    ordain_world *first = world;
    if (IS("swap")) world = other, other = first;
    else *is_known = false;
    return NULL;
}

static ordain_error *ask_formula(void) {
    ordain_random random = ordain_random_new(0);
    const char *names[MOST_WORDS];
    size_t count = read_args(1);
    for (size_t at = 0; at < count; at++) names[at] = args[at].name;
    TRY(ordain_formula_compile(words[0], names, count, &formula));
    return IS("formula") ? ordain_formula_eval(formula, ordain_object(args, count), &random, &result)
                         : ordain_formula_explain(formula, ordain_object(args, count), &random, &result);
}

static ordain_error *ask_query(void) {
    bool is_typed = IS("eval_typed");
    size_t count = read_args(is_typed ? 3 : 1);
    const char *const *declared = (const char *const *)words + 1;
    TRY(is_typed ? ordain_rules_query_typed(rules, words[0], declared, declared + 1, 1, &query)
                 : ordain_rules_query(rules, words[0], args, count, &query));
    if (IS("roll")) return ordain_world_roll(world, query, args, count, &result);
    if (IS("explain")) return ordain_world_explain(world, query, args, count, &result);
    if (IS("tooltip")) return ordain_world_tooltip(world, query, args, count, &result);
    return ordain_world_eval(world, query, args, count, &result);
}

static ordain_error *ask_action(void) {
    ordain_entity actor = subject();
    size_t count = read_args(2);
    bool can;
    if (IS("offer")) return ordain_world_offer(world, actor, words[1], args, count, &result);
    if (IS("take")) return ordain_world_take(world, actor, words[1], args, count, &result);
    if (!IS("can")) return ordain_world_preview_action(world, actor, words[1], args, count, &result);
    TRY(ordain_world_can(world, actor, words[1], args, count, &can));
    return give(ordain_bool(can));
}

static ordain_error *ask_column(void) {
    double numbers[MOST_ITEMS];
    uint32_t links[MOST_ITEMS];
    const uint32_t *ids;
    size_t count;
    TRY(ordain_world_count(world, words[0], &count));
    if (IS("count")) return give(ordain_number((double)count));
    CHECK(count <= MOST_ITEMS);
    if (IS("ids")) {
        TRY(ordain_world_ids(world, words[0], &ids, &count));
        return give_ids(ids, count);
    }
    TRY(ordain_rules_field(rules, words[0], words[1], &field));
    if (IS("links")) {
        TRY(ordain_world_copy_links(world, field, links, count));
        return give_ids(links, count);
    }
    TRY(ordain_world_copy_numbers(world, field, numbers, count));
    for (size_t at = 0; at < count; at++) items[at] = ordain_number(numbers[at]);
    return give(ordain_list(items, count));
}

static ordain_error *ask_entity(void) {
    ordain_entity entity;
    if (IS("entity")) TRY(ordain_world_entity(world, words[0], number(1), &entity));
    if (IS("find")) TRY(ordain_world_find(world, words[0], ordain_list(args, read_args(1)), &entity));
    if (IS("spawn")) {
        TRY(ordain_world_spawn(world, words[0], args, read_args(1), &spawned));
        entity = spawned;
    }
    return give(entity ? ordain_link(entity) : ordain_none());
}

/* Runs a command that leaves its answer in `result`. */
static ordain_error *ask(void) {
    ordain_entity entity;
    ordain_bytes bytes;
    if (IS("packages")) return ordain_rules_packages(rules, &result);
    if (IS("overrides")) return ordain_rules_overrides(rules, &result);
    if (IS("missing_functions")) return ordain_rules_missing_functions(rules, &result);
    if (IS("languages")) return ordain_rules_languages(rules, &result);
    if (IS("actions")) return ordain_rules_actions(rules, &result);
    if (IS("schema")) return ordain_rules_schema(rules, &result);
    if (IS("package_digests")) return ordain_rules_package_digests(rules, &result);
    if (IS("run_tests")) return ordain_rules_run_tests(rules, &result);
    if (IS("formula") || IS("explain_formula")) return ask_formula();
    if (IS("warnings")) return ordain_world_warnings(world, &result);
    if (IS("seed")) return give(ordain_number((double)ordain_world_seed(world)));
    if (IS("ticks")) return give(ordain_number((double)ordain_world_ticks(world)));
    if (IS("is_mid_tick")) return give(ordain_bool(ordain_world_is_mid_tick(world)));
    if (IS("is_interrupted")) return give(ordain_bool(ordain_world_is_interrupted(world)));
    if (IS("column_hashes")) return ordain_world_column_hashes(world, &result);
    if (IS("diff")) return ordain_world_diff(other, world, &result);
    if (IS("count") || IS("ids") || IS("column") || IS("links")) return ask_column();
    if (IS("entities")) return ordain_world_entities(world, words[0], &result);
    if (IS("entity") || IS("find") || IS("spawn")) return ask_entity();
    if (IS("contains")) return give(ordain_bool(ordain_world_contains(world, subject())));
    if (IS("key")) return ordain_world_key(world, subject(), &result);
    if (IS("global")) return ordain_world_global(world, words[0], &result);
    if (IS("to_csv")) return ordain_world_to_csv(world, words[0], &result);
    if (IS("eval") || IS("eval_typed") || IS("roll") || IS("explain") || IS("tooltip")) return ask_query();
    if (IS("faults")) return ordain_world_faults(world, &result);
    if (IS("offers")) return ordain_world_offers(world, subject(), &result);
    if (IS("offer") || IS("can") || IS("take") || IS("preview_action")) return ask_action();
    if (IS("preview")) return ordain_world_preview(world, apply_to, words[0], &result);
    if (IS("choices")) return ordain_world_choices(world, &result);
    if (IS("translate")) return ordain_world_translate(world, words[0], &result);
    if (IS("tick_phase")) return ordain_world_tick_phase(world, &result);
    if (IS("take_messages")) return ordain_world_take_messages(world, &result);
    if (IS("take_faults")) return ordain_world_take_faults(world, &result);
    if (IS("take_writes")) return ordain_world_take_writes(world, &result);
    if (IS("changes")) return ordain_world_changes(world, feed, &result);
    if (IS("hash") || IS("digest")) {
        TRY(IS("hash") ? ordain_world_hash(world, *texts) : ordain_rules_digest(rules, *texts));
        return give(ordain_text(*texts));
    }
    if (IS("manifest")) {
        TRY(ordain_rules_manifest(rules, args));
        items[0] = *ordain_value_get(args, "name");
        items[1] = *ordain_value_get(args, "version");
        items[2] = *ordain_value_get(args, "ticks");
        return give(ordain_list(items, 3));
    }
    if (IS("get")) {
        TRY(read_cell(&entity));
        return ordain_world_get(world, entity, field, &result);
    }
    if (IS("destroy")) {
        /* In C it is an error to destroy an entity that is gone. */
        ordain_error *error = ordain_world_destroy(world, subject());
        if (error && strcmp(ordain_error_code(error), "no-entity")) return error;
        result = ordain_bool(!error);
        ordain_error_free(error);
        return NULL;
    }
    if (IS("save")) {
        TRY(ordain_world_save(world, &bytes));
        ordain_bytes_clear(&save);
        save = bytes;
        return give(ordain_number((double)save.length));
    }
    CHECK(IS("tick_by_phases"));
    TRY(ordain_world_tick_by_phases(world, note_phase, NULL));
    return give(ordain_list(items, item_count));
}

static void show_diagnostics(const char *text) {
    ordain_rules *checked = NULL;
    ordain_error *error = ordain_rules_compile(text, &checked);
    if (!error) OK(ordain_rules_warnings(checked, &result));
    show(error ? ordain_error_diagnostics(error) : &result);
    ordain_error_free(error);
    ordain_rules_free(checked);
}

static void show_answer(void) {
    bool is_change = true;
    ordain_error *error = change(&is_change);
    if (!is_change) error = ask();
    if (error) {
        const ordain_value *first = ordain_error_diagnostics(error)->items;
        while (!has_text(first, "severity", "error")) first++;
        printf("error %s: %s", ordain_error_code(error), ordain_value_get(first, "message")->text);
    } else if (is_change) {
        printf("ok");
    } else {
        show(&result);
    }
    ordain_error_free(error);
}

static void play(char *line) {
    printf("> %s\n", line);
    command = line;
    word_count = item_count = 0;
    while ((line = split(line, " | "))) {
        CHECK(word_count < MOST_WORDS);
        words[word_count++] = line;
    }
    if (IS("check")) show_diagnostics(words[0]);
    else show_answer();
    putchar('\n');
    ordain_value_clear(&result);
    ordain_value_clear(args);
    ordain_field_free(field);
    ordain_query_free(query);
    ordain_formula_free(formula);
    field = NULL, query = NULL, formula = NULL;
}

int main(void) {
    char line[1024];
    FILE *script = fopen("script.txt", "r");
    CHECK(script != NULL);
    while (fgets(line, sizeof line, script)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (*line && *line != '#') play(line);
    }
    fclose(script);
    /* The order is one that must be harmless: each object outlives what it was made from. */
    ordain_rules_free(rules);
    ordain_world_free(world);
    ordain_world_free(other);
    ordain_feed_free(feed);
    for (size_t at = 0; at < COUNT(checkpoints); at++) ordain_checkpoint_free(checkpoints[at]);
    ordain_bytes_clear(&save);
    return 0;
}
