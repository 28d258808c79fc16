/* Ordain, a rules engine for strategy and simulation games, for C99 and C++.
 *
 * Compile rules once, make a world from them, and tick it from your own loop:
 *
 *     ordain_rules *rules = NULL;
 *     ordain_world *world = NULL;
 *     ordain_error *error = ordain_rules_load("my-game", &rules);
 *     if (!error) error = ordain_world_new(rules, seed, 0, &world);
 *     if (!error) error = ordain_world_tick(world);
 *     if (error) fprintf(stderr, "%s\n", ordain_error_text(error));
 *     ordain_error_free(error);
 *     ordain_world_free(world);
 *     ordain_rules_free(rules);
 *
 * These hold for every function:
 *
 * Errors   One that can fail returns an error, or NULL for success. Its results come last, and are
 *          written only on success. A NULL where something is needed is an error too. Nothing
 *          unwinds into your code: a bug in Ordain is an error with the code "panic", after which
 *          you should free the world.
 * Memory   What you pass in is copied. What you get is yours to free with the function of its
 *          type, in any order. Each of those accepts NULL.
 * Text     It is UTF-8, and ends in a NUL.
 * Threads  Any number of threads may share a handle while they all pass it as const.
 * Floats   On x86-64 and AArch64 your floating-point mode changes no result. Ordain sets its own
 *          while it works, and restores yours for your functions and when it returns.
 * Stack    64 KB is enough, on a thread or a fibre, apart from what your own functions take.
 * Growth   Later versions add functions, types of value, items of objects and error codes, so pass
 *          over those that you do not know. No signature, struct or constant here will change.
 */
#ifndef ORDAIN_H
#define ORDAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ORDAIN_VERSION "0.1.0"

#if defined(__GNUC__)
#define ORDAIN_CHECKED __attribute__((warn_unused_result))
#else
#define ORDAIN_CHECKED
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library, to compare with ORDAIN_VERSION. */
const char *ordain_version(void);

/* ---- Values ------------------------------------------------------------------------------- */

/* It stays valid across ticks, clones and saves, and never names another entity. Its low 32 bits
 * are the `id` that rules see. 0 is none. */
typedef uint64_t ordain_entity;

enum {
    ORDAIN_NONE = 0,
    ORDAIN_NUMBER = 1,
    ORDAIN_BOOL = 2,
    ORDAIN_TEXT = 3, /* also a member of an enum, by its name */
    ORDAIN_ENTITY = 4,
    ORDAIN_LIST = 5,
    ORDAIN_OBJECT = 6 /* a list whose items have names */
};

/* Whatever passes between rules and you. Members that its type does not use are 0. */
typedef struct ordain_value {
    uint32_t type;
    double number; /* of a number; 1 or 0 for a bool */
    ordain_entity entity;
    const char *text;
    const struct ordain_value *items;
    size_t length;    /* the count of `items`, or the bytes of `text`; with 0, it ends at its NUL */
    const char *name; /* of an item of an object */
    void *owner;      /* private */
} ordain_value;

/* Frees what a result holds, with its items, and makes it none. It is harmless on a value that you
 * made, and a number, bool or entity holds nothing. */
void ordain_value_clear(ordain_value *value);

/* The item of an object with this name. If there is none it gives a value that is none, never NULL. */
const ordain_value *ordain_value_get(const ordain_value *object, const char *name);

/* These make values. They borrow their arguments, and allocate nothing. */
static inline ordain_value ordain_none(void) {
    ordain_value value = {ORDAIN_NONE, 0, 0, NULL, NULL, 0, NULL, NULL};
    return value;
}
static inline ordain_value ordain_number(double number) {
    ordain_value value = {ORDAIN_NUMBER, number, 0, NULL, NULL, 0, NULL, NULL};
    return value;
}
static inline ordain_value ordain_bool(bool truth) {
    ordain_value value = {ORDAIN_BOOL, truth ? 1.0 : 0.0, 0, NULL, NULL, 0, NULL, NULL};
    return value;
}
static inline ordain_value ordain_text(const char *text) {
    ordain_value value = {ORDAIN_TEXT, 0, 0, text, NULL, text ? strlen(text) : 0, NULL, NULL};
    return value;
}
static inline ordain_value ordain_link(ordain_entity entity) {
    ordain_value value = {ORDAIN_ENTITY, 0, entity, NULL, NULL, 0, NULL, NULL};
    return value;
}
static inline ordain_value ordain_list(const ordain_value *items, size_t count) {
    ordain_value value = {ORDAIN_LIST, 0, 0, NULL, items, count, NULL, NULL};
    return value;
}
static inline ordain_value ordain_object(const ordain_value *named, size_t count) {
    ordain_value value = {ORDAIN_OBJECT, 0, 0, NULL, named, count, NULL, NULL};
    return value;
}
static inline ordain_value ordain_named(const char *name, ordain_value value) {
    value.name = name;
    return value;
}

/* ---- Errors ------------------------------------------------------------------------------- */

/* Every mistake that one call found. What these functions give lasts as long as the error. */
typedef struct ordain_error ordain_error;

/* The stable code of the first mistake, such as "unknown-name" or "limit"; "" for NULL. */
const char *ordain_error_code(const ordain_error *error);

/* All of them as a person should see them, with excerpts and hints; "" for NULL. */
const char *ordain_error_text(const ordain_error *error);

/* A list of diagnostics. Each is an object of `severity` ("error" or "warning"), `code`, `message`,
 * `file`, `line`, `column`, a list of `hints`, and `display`, which is all of that as text. */
const ordain_value *ordain_error_diagnostics(const ordain_error *error);

void ordain_error_free(ordain_error *error);

/* ---- Rules -------------------------------------------------------------------------------- */

/* A checked game. It never changes, and any number of worlds can share it. */
typedef struct ordain_rules ordain_rules;

/* Checks the game in a folder, or one text of declarations. */
ORDAIN_CHECKED ordain_error *ordain_rules_load(const char *folder, ordain_rules **rules);
ORDAIN_CHECKED ordain_error *ordain_rules_compile(const char *text, ordain_rules **rules);

/* A list of diagnostics for what is legal but probably wrong. */
ORDAIN_CHECKED ordain_error *ordain_rules_warnings(const ordain_rules *rules, ordain_value *list);

/* A list of what mods change: the `package`, its `action`, the `declaration`, the later mod that it
 * has `lost_to`, and `display`. */
ORDAIN_CHECKED ordain_error *ordain_rules_overrides(const ordain_rules *rules, ordain_value *list);

void ordain_rules_free(ordain_rules *rules);

/* A stored field, a derived one or a stat. It works in every world of the rules that resolved it. */
typedef struct ordain_field ordain_field;

ORDAIN_CHECKED ordain_error *ordain_rules_field(const ordain_rules *rules, const char *kind,
                                                const char *name, ordain_field **field);

/* A stat reads with its modifiers, and a store changes its base. This one reads the base too, and
 * is the one to fill while modifiers change the stat. */
ORDAIN_CHECKED ordain_error *ordain_field_base(const ordain_field *stat, ordain_field **base);

void ordain_field_free(ordain_field *field);

/* An `effect`. Like a field, it works in every world of the rules that resolved it. */
typedef struct ordain_effect ordain_effect;

ORDAIN_CHECKED ordain_error *ordain_rules_effect(const ordain_rules *rules, const char *name,
                                                 ordain_effect **effect);
void ordain_effect_free(ordain_effect *effect);

/* ---- Host functions ----------------------------------------------------------------------- */

/* One call of an `extern fn`. It and the arguments last until your function returns. */
typedef struct ordain_call ordain_call;

/* The arguments have the declared types. The result must depend only on them and on the world, as
 * the function is called from any of the world's threads, in any order, and perhaps more or less
 * often than the rules suggest. It must not throw, longjmp, return on another thread, or use the
 * handle of the world that calls it. `data` is yours, and must outlast the rules and all that is
 * made from them. */
typedef void (*ordain_function)(void *data, ordain_call *call, const ordain_value *args,
                                size_t count);

/* Ends in one of these. A failure, or no result, is a fault of the entity that it was called for. */
void ordain_call_return(ordain_call *call, ordain_value result);
void ordain_call_fail(ordain_call *call, const char *message);

/* Reads a field as the calling statement sees it. */
ORDAIN_CHECKED ordain_error *ordain_call_get(const ordain_call *call, ordain_entity entity,
                                             const ordain_field *field, ordain_value *value);

/* ---- Rules in several parts --------------------------------------------------------------- */

/* Mistakes wait for ordain_builder_finish, which reports them together. */
typedef struct ordain_builder ordain_builder;

ordain_builder *ordain_builder_new(void);

/* The folder of the game, and that of a mod. Mods load after those that they depend on, and
 * otherwise in this order. */
void ordain_builder_folder(ordain_builder *builder, const char *folder);
void ordain_builder_mod(ordain_builder *builder, const char *folder);

/* Follows symbolic links out of those folders, which are otherwise an "outside-link" error. */
void ordain_builder_allow_links(ordain_builder *builder);

/* A file that you hold, as from an archive. Its path lies within its game or mod, as "data/Town.csv"
 * does. Like a file on disk, it may be in any encoding that docs/data.md lists. */
typedef struct ordain_file {
    const char *path;
    const uint8_t *data;
    size_t length;
} ordain_file;

/* The same from all the files of such a folder. Diagnostics show a mod's as lying in `folder`. */
void ordain_builder_files(ordain_builder *builder, const ordain_file *files, size_t count);
void ordain_builder_mod_files(ordain_builder *builder, const char *folder, const ordain_file *files,
                              size_t count);

/* Adds declarations, with the name that diagnostics show for them. */
void ordain_builder_source(ordain_builder *builder, const char *name, const char *text);

/* Adds the first entities of a kind. */
void ordain_builder_data(ordain_builder *builder, const char *kind, const char *csv);

/* Adds Fluent messages for a language, such as "fr". */
void ordain_builder_locale(ordain_builder *builder, const char *language, const char *fluent);

/* Gives a `const` another value. */
void ordain_builder_constant(ordain_builder *builder, const char *name, ordain_value value);

/* Supplies an `extern fn`. A run that reaches one that is missing stops with an error. */
void ordain_builder_function(ordain_builder *builder, const char *name, ordain_function function,
                             void *data);

/* For rules from strangers. Sets a limit by its name in docs/limits.md, such as "work" for the steps
 * of one tick or "memory" for the bytes of a world. No limit in the game's manifest then counts. */
void ordain_builder_limit(ordain_builder *builder, const char *name, uint64_t most);

/* Checks everything, and frees the builder whether it succeeds or not. */
ORDAIN_CHECKED ordain_error *ordain_builder_finish(ordain_builder *builder, ordain_rules **rules);

/* Frees one that is not to be finished. */
void ordain_builder_free(ordain_builder *builder);

/* ---- Worlds ------------------------------------------------------------------------------- */

/* The entities and globals of one game, at one tick. */
typedef struct ordain_world ordain_world;

/* A new game: the entities of the data, after `setup`. With 1 for `threads` none is ever started;
 * with 0, large scopes use a pool of one for each core, which lasts as long as the process and so
 * must not be used by a library that is unloaded. Results do not depend on it. */
ORDAIN_CHECKED ordain_error *ordain_world_new(const ordain_rules *rules, uint64_t seed,
                                              size_t threads, ordain_world **world);

/* Cheap: a column is copied only when one side writes to it. */
ORDAIN_CHECKED ordain_error *ordain_world_clone(const ordain_world *world, ordain_world **clone);

void ordain_world_free(ordain_world *world);

/* Runs every rule that is due. A fault, such as a division by zero, skips one statement for one
 * entity and is no error. Passing a limit is one, and leaves the tick half done. */
ORDAIN_CHECKED ordain_error *ordain_world_tick(ordain_world *world);

/* Whether a limit stopped a tick half-way; false for NULL. Ticking or saving such a world is an
 * "interrupted" error. Go back to a clone or a save, or accept the world as it is. */
bool ordain_world_is_interrupted(const ordain_world *world);
ORDAIN_CHECKED ordain_error *ordain_world_accept_interrupted_tick(ordain_world *world);

/* How many ticks have run; 0 for NULL. */
uint64_t ordain_world_ticks(const ordain_world *world);

/* Runs an `effect`, such as a player's order. */
ORDAIN_CHECKED ordain_error *ordain_world_call(ordain_world *world, const char *effect,
                                               const ordain_value *args, size_t count);

/* The same without looking up its name. */
ORDAIN_CHECKED ordain_error *ordain_world_call_effect(ordain_world *world, const ordain_effect *effect,
                                                      const ordain_value *args, size_t count);

/* Checks and runs statements, such as a console command. */
ORDAIN_CHECKED ordain_error *ordain_world_apply(ordain_world *world, const char *statements);

/* Takes what rules have said since the last time. Those that wait are dropped beyond the memory
 * limit. Each is an object with a `type` and a `tick`; skip a type that you do not know.
 *     "log"     `text`
 *     "emit"    `name`, and a list of `args`
 *     "event"   `name`, `entity`, `title`, and the `option` that was drawn, if any */
ORDAIN_CHECKED ordain_error *ordain_world_take_messages(ordain_world *world, ordain_value *list);

/* Takes a diagnostic for each statement that has faulted since the last time. Each also has its
 * `rule`, its `cause`, its `count`, and the first `entity` and `tick`. */
ORDAIN_CHECKED ordain_error *ordain_world_take_faults(ordain_world *world, ordain_value *list);

/* ---- Saves -------------------------------------------------------------------------------- */

typedef struct ordain_bytes {
    const uint8_t *data;
    size_t length;
} ordain_bytes;

ORDAIN_CHECKED ordain_error *ordain_world_save(const ordain_world *world, ordain_bytes *save);

/* Frees what ordain_world_save gave, and makes it empty. */
void ordain_bytes_clear(ordain_bytes *bytes);

/* A save is checked as it loads, and is matched by name, so the rules may have changed since.
 * What they no longer declare is an error, unless you `drop_unknown`. */
ORDAIN_CHECKED ordain_error *ordain_world_load(const ordain_rules *rules, const uint8_t *save,
                                               size_t length, bool drop_unknown, size_t threads,
                                               ordain_world **world);

/* Goes on under other rules, as if saved and loaded. Resolve your handles again afterwards. */
ORDAIN_CHECKED ordain_error *ordain_world_reload(ordain_world *world, const ordain_rules *rules,
                                                 bool drop_unknown);

/* A list of diagnostics for what was dropped, changed or left out in starting or loading. */
ORDAIN_CHECKED ordain_error *ordain_world_warnings(const ordain_world *world, ordain_value *list);

/* A digest of all that a save holds, as 32 hex digits and a NUL. Peers that made the same changes
 * have the same one, on any machine and from any language. */
ORDAIN_CHECKED ordain_error *ordain_world_hash(const ordain_world *world, char hex[33]);

/* ---- One entity --------------------------------------------------------------------------- */

/* Fields that are not among the named values get their defaults. */
ORDAIN_CHECKED ordain_error *ordain_world_spawn(ordain_world *world, const char *kind,
                                                const ordain_value *named, size_t count,
                                                ordain_entity *entity);

/* The entity with a key, or 0. A key of several parts is a list. */
ORDAIN_CHECKED ordain_error *ordain_world_find(const ordain_world *world, const char *kind,
                                               ordain_value key, ordain_entity *entity);

/* The entity with an id, or 0. */
ORDAIN_CHECKED ordain_error *ordain_world_entity(const ordain_world *world, const char *kind,
                                                 uint64_t id, ordain_entity *entity);

/* Destroys it with the children that need it. One that is already gone is a "no-entity" error. */
ORDAIN_CHECKED ordain_error *ordain_world_destroy(ordain_world *world, ordain_entity entity);

/* A derived field is computed now. A stored number is clamped and rounded, as by a rule. */
ORDAIN_CHECKED ordain_error *ordain_world_get(const ordain_world *world, ordain_entity entity,
                                              const ordain_field *field, ordain_value *value);
ORDAIN_CHECKED ordain_error *ordain_world_set(ordain_world *world, ordain_entity entity,
                                              const ordain_field *field, ordain_value value);

ORDAIN_CHECKED ordain_error *ordain_world_global(const ordain_world *world, const char *name,
                                                 ordain_value *value);
ORDAIN_CHECKED ordain_error *ordain_world_set_global(ordain_world *world, const char *name,
                                                     ordain_value value);

/* ---- Columns ------------------------------------------------------------------------------ */

/* How many entities a kind has. */
ORDAIN_CHECKED ordain_error *ordain_world_count(const ordain_world *world, const char *kind,
                                                size_t *count);

/* All columns of a kind have one order: by the parent's id, then by id.
 *
 * These four lend the world's own memory. They may first put it in order, and so do not take it as
 * const. The pointers last until another function that does not take it as const is called. */
ORDAIN_CHECKED ordain_error *ordain_world_ids(ordain_world *world, const char *kind,
                                              const uint32_t **ids, size_t *count);
ORDAIN_CHECKED ordain_error *ordain_world_numbers(ordain_world *world, const ordain_field *field,
                                                  const double **numbers, size_t *count);
ORDAIN_CHECKED ordain_error *ordain_world_bools(ordain_world *world, const ordain_field *field,
                                                const bool **bools, size_t *count);
/* The members of an enum, by their places from 0. */
ORDAIN_CHECKED ordain_error *ordain_world_members(ordain_world *world, const ordain_field *field,
                                                  const uint32_t **members, size_t *count);

/* A stat or a derived field is computed, and so cannot be lent. This copies it, or any other number,
 * into your own array, whose `count` must be that of the kind. */
ORDAIN_CHECKED ordain_error *ordain_world_copy_numbers(const ordain_world *world,
                                                       const ordain_field *field, double *numbers,
                                                       size_t count);

/* These store a value for every entity, or none if any is refused. The last takes any type. */
ORDAIN_CHECKED ordain_error *ordain_world_fill_numbers(ordain_world *world, const ordain_field *field,
                                                       const double *numbers, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill_bools(ordain_world *world, const ordain_field *field,
                                                     const bool *bools, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill_members(ordain_world *world, const ordain_field *field,
                                                       const uint32_t *members, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill(ordain_world *world, const ordain_field *field,
                                               const ordain_value *values, size_t count);

/* Adds entities with default values to a kind that has no key and no parent. They come last. */
ORDAIN_CHECKED ordain_error *ordain_world_spawn_many(ordain_world *world, const char *kind,
                                                     size_t count);

/* ---- Queries and tooltips ----------------------------------------------------------------- */

/* A checked expression over a world, such as "sum(Pop, size)". */
typedef struct ordain_query ordain_query;

/* Each named example declares an input of its type. Later calls give the inputs in that order. */
ORDAIN_CHECKED ordain_error *ordain_rules_query(const ordain_rules *rules, const char *text,
                                                const ordain_value *named, size_t count,
                                                ordain_query **query);
void ordain_query_free(ordain_query *query);

/* It changes nothing, so one peer alone may call it. A fault is an error. */
ORDAIN_CHECKED ordain_error *ordain_world_eval(const ordain_world *world, const ordain_query *query,
                                               const ordain_value *inputs, size_t count,
                                               ordain_value *value);

/* Why a query has its value. The root has `display`, the whole tree as text. Every part is an
 * object of its `text`, its `role`, its `value`, whether it `holds`, its `fault` and its own
 * `parts`, as docs/formulas.md describes them. A stat also has the `lines` that add up to it. */
ORDAIN_CHECKED ordain_error *ordain_world_explain(const ordain_world *world, const ordain_query *query,
                                                  const ordain_value *inputs, size_t count,
                                                  ordain_value *tree);

/* Does whatever you like to a clone of the world, and returns its error or NULL. It must not throw,
 * or keep or free the clone. */
typedef ordain_error *(*ordain_action)(void *data, ordain_world *clone);

/* What an effect, an option or a tick would do: an object of its `messages`, its `faults`, its
 * `changes`, and those as `display`. A change has an `action` such as "set" or "attach", the `kind`,
 * `id` and `key` of its entity, a `name`, the values `before` and `after`, and its own `display`. */
ORDAIN_CHECKED ordain_error *ordain_world_preview(const ordain_world *world, ordain_action action,
                                                  void *data, ordain_value *preview);

/* ---- Events ------------------------------------------------------------------------------- */

/* Says whether you choose the options of an entity's events, or with 0, of those of the whole
 * world. Others are drawn by weight. It is part of the state. */
ORDAIN_CHECKED ordain_error *ordain_world_claim(ordain_world *world, ordain_entity entity,
                                                bool is_claimed);

/* The choices that wait. Each has its `event`, `id`, `entity`, `title` and `options`. An option has
 * a `name`, a `text`, whether it `is_open`, and the explanation of its `condition`, if any. */
ORDAIN_CHECKED ordain_error *ordain_world_choices(const ordain_world *world, ordain_value *list);

ORDAIN_CHECKED ordain_error *ordain_world_choose(ordain_world *world, const char *event, uint64_t id,
                                                 const char *option);

/* The language of titles and options; at first it is "en". Peers may differ in it. */
ORDAIN_CHECKED ordain_error *ordain_world_set_language(ordain_world *world, const char *language);

/* The Fluent message of this name in that language, or none. */
ORDAIN_CHECKED ordain_error *ordain_world_translate(const ordain_world *world, const char *name,
                                                    ordain_value *text);

/* ---- Formulas, with no world -------------------------------------------------------------- */

typedef struct ordain_formula ordain_formula;

/* Checks a formula whose inputs are the numbers of these names. */
ORDAIN_CHECKED ordain_error *ordain_formula_compile(const char *text, const char *const *names,
                                                    size_t count, ordain_formula **formula);
ORDAIN_CHECKED ordain_error *ordain_formula_warnings(const ordain_formula *formula,
                                                     ordain_value *list);
void ordain_formula_free(ordain_formula *formula);

/* A source of draws that you own, and may copy or save. Each evaluation advances it. Where a
 * formula draws nothing, it may be NULL. */
typedef struct ordain_random {
    uint64_t state[2];
} ordain_random;

ordain_random ordain_random_new(uint64_t seed);

/* The quick way: a number for each input, in order. A condition gives 1 or 0. */
ORDAIN_CHECKED ordain_error *ordain_formula_call(const ordain_formula *formula, const double *inputs,
                                                 size_t count, ordain_random *random, double *result);

/* The same for many rows. Each of the `count` columns, and `results`, has `rows` numbers, and they
 * may overlap. A row that faults gives NaN. */
ORDAIN_CHECKED ordain_error *ordain_formula_call_each(const ordain_formula *formula,
                                                      const double *const *columns, size_t count,
                                                      size_t rows, ordain_random *random,
                                                      double *results);

/* For inputs of any type: an object has them by name, and a list in order. The outcome is an object
 * of the `value`, a list of `warnings`, and the object that Silver Tree's `set` asks you to `set`. */
ORDAIN_CHECKED ordain_error *ordain_formula_eval(const ordain_formula *formula, ordain_value inputs,
                                                 ordain_random *random, ordain_value *outcome);

/* As ordain_world_explain. It has the draws that the next evaluation will have. */
ORDAIN_CHECKED ordain_error *ordain_formula_explain(const ordain_formula *formula, ordain_value inputs,
                                                    const ordain_random *random, ordain_value *tree);

/* Offers formulas a dialect, inputs of any type and your functions. Mistakes wait for
 * ordain_context_compile. */
typedef struct ordain_context ordain_context;

/* The dialect is "ordain", "silvertree" or "globe". */
ORDAIN_CHECKED ordain_error *ordain_context_new(const char *dialect, ordain_context **context);

/* Adds an input that is like the example. The name of a number may have dots. */
void ordain_context_input(ordain_context *context, const char *name, ordain_value example);

/* The signature is that of an `extern fn`, such as "height(x: number): number". */
void ordain_context_function(ordain_context *context, const char *signature,
                             ordain_function function, void *data);

/* As ordain_builder_limit, for each evaluation. */
void ordain_context_limit(ordain_context *context, const char *name, uint64_t most);

ORDAIN_CHECKED ordain_error *ordain_context_compile(const ordain_context *context, const char *text,
                                                    ordain_formula **formula);
void ordain_context_free(ordain_context *context);

#ifdef __cplusplus
}
#endif

#undef ORDAIN_CHECKED

#endif
