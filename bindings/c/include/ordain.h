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
 * Errors   A function that can fail returns an error, or NULL for success. Its output parameters
 *          come last, and are written only on success. Passing NULL for a required argument is an
 *          error too. Nothing unwinds into your code: a bug in Ordain is an error with the code
 *          "panic", after which you should free the world.
 * Memory   Arguments are copied. You own the results, and free each with its type's `_free` or
 *          `_clear` function, in any order. Those functions accept NULL.
 * Text     Strings are UTF-8 and NUL-terminated.
 * Threads  Any number of threads may share a handle while they all pass it as const.
 * Floats   On x86-64 and AArch64 your floating-point mode changes no result. Ordain sets its own
 *          while it works, and restores yours for your callbacks and when it returns.
 * Stack    64 KB is enough, on a thread or a fibre, apart from what your own functions take.
 * Growth   Later versions add functions, types of value, items of objects and error codes, so
 *          ignore those that you do not know. No signature, struct or constant here will change.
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

/* A handle to an entity, or 0 for none. It stays valid across ticks, clones and saves, and is never
 * reused for another entity. Its low 32 bits are the `id` that rules see.
 *
 * An item of content is an entity that can only be read. Its handle holds only under the rules that
 * it came from. Wherever a field or a parameter takes an item, you may pass its name as text. */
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

/* A value passed to or from rules. `type` is one of the constants above, and the members that this
 * type does not use are 0. */
typedef struct ordain_value {
    uint32_t type;
    double number; /* the value of a number; 1 or 0 for a bool */
    ordain_entity entity;
    const char *text;
    const struct ordain_value *items;
    size_t length;    /* the count of `items`, or the bytes of `text` (0 means NUL-terminated) */
    const char *name; /* the item's name, if this value is an item of an object */
    void *owner;      /* private */
} ordain_value;

/* Frees the memory of a value that Ordain returned, including its items, and resets it to
 * ORDAIN_NONE. It is harmless on a value that you made. A number, bool or entity holds no
 * memory. */
void ordain_value_clear(ordain_value *value);

/* Returns the object's item with this name. A missing item is an ORDAIN_NONE value, never NULL. */
const ordain_value *ordain_value_get(const ordain_value *object, const char *name);

/* Constructors for values. They borrow their arguments, and allocate nothing. */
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

/* All the errors that one call found. The pointers that the functions below return stay valid until
 * the error is freed. */
typedef struct ordain_error ordain_error;

/* Returns the stable code of the first error, such as "unknown-name" or "limit"; "" for NULL. */
const char *ordain_error_code(const ordain_error *error);

/* Returns all the errors as readable text, with source excerpts and hints; "" for NULL. */
const char *ordain_error_text(const ordain_error *error);

/* Returns a list of diagnostics. Each is an object with `severity` ("error" or "warning"), `code`,
 * `message`, `file`, `line`, `column`, a list of `hints`, and `display`, which is all of that as
 * text. */
const ordain_value *ordain_error_diagnostics(const ordain_error *error);

void ordain_error_free(ordain_error *error);

/* ---- Rules -------------------------------------------------------------------------------- */

/* A compiled game. It is immutable, and any number of worlds can share it. */
typedef struct ordain_rules ordain_rules;

/* These compile the game in a folder, or a single string of source. */
ORDAIN_CHECKED ordain_error *ordain_rules_load(const char *folder, ordain_rules **rules);
ORDAIN_CHECKED ordain_error *ordain_rules_compile(const char *text, ordain_rules **rules);

/* Lists the compiler's warnings, as diagnostics: code that is legal but probably wrong. */
ORDAIN_CHECKED ordain_error *ordain_rules_warnings(const ordain_rules *rules, ordain_value *list);

/* Lists the declarations that mods change. Each item has the mod as `package`, its `action`, the
 * `declaration`, any later mod that overrides the change as `lost_to`, and `display` text. */
ORDAIN_CHECKED ordain_error *ordain_rules_overrides(const ordain_rules *rules, ordain_value *list);

/* Returns the `name`, `version` and `ticks` of the game's manifest. */
ORDAIN_CHECKED ordain_error *ordain_rules_manifest(const ordain_rules *rules, ordain_value *manifest);

/* Returns an object with the version of the game and of each mod under its name, in load order. */
ORDAIN_CHECKED ordain_error *ordain_rules_packages(const ordain_rules *rules, ordain_value *versions);

/* Describes all that the rules declare, with types, ranges and comments, for an inspector or an
 * editor. It has the keys of the JSON that `ordain schema` writes. */
ORDAIN_CHECKED ordain_error *ordain_rules_schema(const ordain_rules *rules, ordain_value *schema);

/* Writes a digest of the rules, content, starting entities and limits, as 32 hex digits and a NUL.
 * Comments, layout and translations do not change it. Peers compare it on joining. */
ORDAIN_CHECKED ordain_error *ordain_rules_digest(const ordain_rules *rules, char hex[33]);

/* Returns an object with a digest of the game and of each mod under its name, in load order. */
ORDAIN_CHECKED ordain_error *ordain_rules_package_digests(const ordain_rules *rules,
                                                          ordain_value *digests);

/* Lists the name of each `extern fn` that has no implementation. */
ORDAIN_CHECKED ordain_error *ordain_rules_missing_functions(const ordain_rules *rules,
                                                            ordain_value *list);

/* Returns the name of an entity's kind, or ORDAIN_NONE if these rules have no such kind. */
ORDAIN_CHECKED ordain_error *ordain_rules_kind_name(const ordain_rules *rules, ordain_entity entity,
                                                    ordain_value *name);

/* Runs each `test` of the rules, and lists its `name`, `messages`, `faults` and `failures`. A test
 * has passed if it has no failure, which is a diagnostic that may have an `explanation`. */
ORDAIN_CHECKED ordain_error *ordain_rules_run_tests(const ordain_rules *rules, ordain_value *list);

void ordain_rules_free(ordain_rules *rules);

/* A handle to a stored field, a derived field or a stat. It works in every world made from the
 * rules that it was looked up in. A set or a list is read and written as a list. A keyed field has a
 * handle for each key, with a name such as "stock.grain". */
typedef struct ordain_field ordain_field;

ORDAIN_CHECKED ordain_error *ordain_rules_field(const ordain_rules *rules, const char *kind,
                                                const char *name, ordain_field **field);

/* Makes a handle that reads a stat's base value. A stat's ordinary handle writes the base but reads
 * the value with modifiers applied. Use the base handle to fill a stat that has active
 * modifiers. */
ORDAIN_CHECKED ordain_error *ordain_field_base(const ordain_field *stat, ordain_field **base);

void ordain_field_free(ordain_field *field);

/* A handle to an `effect`. It works in every world made from the rules that it was looked up in. */
typedef struct ordain_effect ordain_effect;

ORDAIN_CHECKED ordain_error *ordain_rules_effect(const ordain_rules *rules, const char *name,
                                                 ordain_effect **effect);
void ordain_effect_free(ordain_effect *effect);

/* ---- Host functions ----------------------------------------------------------------------- */

/* One call of an `extern fn`. This handle and the arguments are valid until your function
 * returns. */
typedef struct ordain_call ordain_call;

/* Your implementation of an `extern fn`. The arguments have the declared types. The result must
 * depend only on them and on the world, as the function is called from any of the world's threads,
 * in any order, and perhaps more or less often than the rules suggest. It must not throw, longjmp,
 * return on another thread, or use the handle of the world that calls it. `data` is your own
 * pointer, and must outlive the rules and everything made from them. */
typedef void (*ordain_function)(void *data, ordain_call *call, const ordain_value *args,
                                size_t count);

/* Your function must call one of these two before it returns. A failure, or calling neither, is a
 * fault for the entity that the function was called for. */
void ordain_call_return(ordain_call *call, ordain_value result);
void ordain_call_fail(ordain_call *call, const char *message);

/* Reads a field as the calling statement sees it. */
ORDAIN_CHECKED ordain_error *ordain_call_get(const ordain_call *call, ordain_entity entity,
                                             const ordain_field *field, ordain_value *value);

/* ---- Rules in several parts --------------------------------------------------------------- */

/* Assembles rules from several parts. The functions that add parts return nothing;
 * ordain_builder_finish reports all their errors together. */
typedef struct ordain_builder ordain_builder;

ordain_builder *ordain_builder_new(void);

/* These add the game's folder, and a mod's folder. Mods load after their dependencies, and
 * otherwise in the order in which they were added. */
void ordain_builder_folder(ordain_builder *builder, const char *folder);
void ordain_builder_mod(ordain_builder *builder, const char *folder);

/* Allows symbolic links that lead out of the game's and mods' folders. Otherwise such a link is an
 * "outside-link" error. */
void ordain_builder_allow_links(ordain_builder *builder);

/* A file in memory, for example from an archive. Its path is relative to its game or mod, such as
 * "data/Town.csv". Like a file on disk, it may be in any encoding that docs/data.md lists. */
typedef struct ordain_file {
    const char *path;
    const uint8_t *data;
    size_t length;
} ordain_file;

/* These add the game, or a mod, from files in memory instead of a folder. Diagnostics show a mod's
 * files under `folder`. */
void ordain_builder_files(ordain_builder *builder, const ordain_file *files, size_t count);
void ordain_builder_mod_files(ordain_builder *builder, const char *folder, const ordain_file *files,
                              size_t count);

/* Adds declarations, with the name that diagnostics show for them. */
void ordain_builder_source(ordain_builder *builder, const char *name, const char *text);

/* Adds the initial entities of a kind, from CSV text. */
void ordain_builder_data(ordain_builder *builder, const char *kind, const char *csv);

/* Adds Fluent messages for a language, such as "fr". */
void ordain_builder_locale(ordain_builder *builder, const char *language, const char *fluent);

/* Overrides the value of a `const`. */
void ordain_builder_constant(ordain_builder *builder, const char *name, ordain_value value);

/* Implements an `extern fn`. Calling an `extern fn` with no implementation stops the run with an
 * error. */
void ordain_builder_function(ordain_builder *builder, const char *name, ordain_function function,
                             void *data);

/* Sets a limit for untrusted rules, by its name in docs/limits.md, such as "work" for the steps of
 * one tick or "memory" for the bytes of a world. All limits in the game's manifest are then
 * ignored. */
void ordain_builder_limit(ordain_builder *builder, const char *name, uint64_t most);

/* Compiles the rules, and frees the builder whether it succeeds or not. */
ORDAIN_CHECKED ordain_error *ordain_builder_finish(ordain_builder *builder, ordain_rules **rules);

/* Frees a builder without compiling it. Do not call this after ordain_builder_finish. */
void ordain_builder_free(ordain_builder *builder);

/* ---- Worlds ------------------------------------------------------------------------------- */

/* The entities and globals of one game, at one tick. */
typedef struct ordain_world ordain_world;

/* Starts a new game: loads the entities from the data files and runs `setup`. If `threads` is 1, no
 * thread is ever started. If it is 0, large scopes use a pool with a thread for each core; that
 * pool lives as long as the process, so do not use it from a library that gets unloaded. Results do
 * not depend on `threads`. */
ORDAIN_CHECKED ordain_error *ordain_world_new(const ordain_rules *rules, uint64_t seed,
                                              size_t threads, ordain_world **world);

/* Like ordain_world_new, but the world has no entities and `setup` does not run. */
ORDAIN_CHECKED ordain_error *ordain_world_empty(const ordain_rules *rules, uint64_t seed,
                                                size_t threads, ordain_world **world);

/* Copies a world. This is cheap, because a column is copied only when either world writes to it. */
ORDAIN_CHECKED ordain_error *ordain_world_clone(const ordain_world *world, ordain_world **clone);

void ordain_world_free(ordain_world *world);

/* Runs every rule that is due. A fault, such as a division by zero, skips one statement for one
 * entity and is not an error. Exceeding a limit is an error, and leaves the tick half done. */
ORDAIN_CHECKED ordain_error *ordain_world_tick(ordain_world *world);

/* Runs the next phase of a tick, such as a rule, so that you can spread a tick over frames. The phase
 * has a `title`, its `package`, the `rows` and `work` that it took, and whether it `is_last` in its
 * tick. Until then you may read the world, but changing or saving it is a "mid-tick" error.
 * ordain_world_tick runs the remaining phases. */
ORDAIN_CHECKED ordain_error *ordain_world_tick_phase(ordain_world *world, ordain_value *phase);

/* Whether some phases of a tick have run, but not all; false for NULL. */
bool ordain_world_is_mid_tick(const ordain_world *world);

/* Whether a limit stopped a tick half-way; false for NULL. Ticking or saving such a world is an
 * "interrupted" error. Go back to a clone or a save, or accept the world as it is. */
bool ordain_world_is_interrupted(const ordain_world *world);
ORDAIN_CHECKED ordain_error *ordain_world_accept_interrupted_tick(ordain_world *world);

/* Returns how many ticks have run; 0 for NULL. */
uint64_t ordain_world_ticks(const ordain_world *world);

/* These get and set the seed of all later random draws. The seed of NULL is 0. */
uint64_t ordain_world_seed(const ordain_world *world);
ORDAIN_CHECKED ordain_error *ordain_world_set_seed(ordain_world *world, uint64_t seed);

/* Runs an `effect`, such as a player's order. */
ORDAIN_CHECKED ordain_error *ordain_world_call(ordain_world *world, const char *effect,
                                               const ordain_value *args, size_t count);

/* Like ordain_world_call, but takes a handle from ordain_rules_effect and so skips the name
 * lookup. */
ORDAIN_CHECKED ordain_error *ordain_world_call_effect(ordain_world *world, const ordain_effect *effect,
                                                      const ordain_value *args, size_t count);

/* Checks and runs statements, such as a console command. */
ORDAIN_CHECKED ordain_error *ordain_world_apply(ordain_world *world, const char *statements);

/* Like ordain_world_apply, with inputs that the statements read by name. It lists their warnings. */
ORDAIN_CHECKED ordain_error *ordain_world_apply_with(ordain_world *world, const char *statements,
                                                     const ordain_value *named, size_t count,
                                                     ordain_value *warnings);

/* Removes and lists the messages that rules have queued. Queued messages are dropped if they exceed
 * the memory limit. Each is an object with a `type` and a `tick`; skip a type that you do not know.
 *     "log"     `text`
 *     "emit"    `name`, and a list of `args`
 *     "event"   `name`, `entity`, `title`, and the `option` that was drawn, if any */
ORDAIN_CHECKED ordain_error *ordain_world_take_messages(ordain_world *world, ordain_value *list);

/* Removes and lists the faults: a diagnostic for each statement that has faulted since the last
 * call. Each also has its `rule`, `cause` and `count`, and the `entity` and `tick` of its first
 * occurrence. */
ORDAIN_CHECKED ordain_error *ordain_world_take_faults(ordain_world *world, ordain_value *list);

/* Lists the faults without removing them. */
ORDAIN_CHECKED ordain_error *ordain_world_faults(const ordain_world *world, ordain_value *list);

/* ---- Saves -------------------------------------------------------------------------------- */

typedef struct ordain_bytes {
    const uint8_t *data;
    size_t length;
} ordain_bytes;

ORDAIN_CHECKED ordain_error *ordain_world_save(const ordain_world *world, ordain_bytes *save);

/* Frees the buffer that ordain_world_save returned, and sets `bytes` to empty. */
void ordain_bytes_clear(ordain_bytes *bytes);

/* Validates and loads a save. Its contents are matched by name, so the rules may have changed since
 * it was made. Anything that the rules no longer declare is an error, unless `drop_unknown` is
 * true. */
ORDAIN_CHECKED ordain_error *ordain_world_load(const ordain_rules *rules, const uint8_t *save,
                                               size_t length, bool drop_unknown, size_t threads,
                                               ordain_world **world);

/* Switches the world to other rules, as if it were saved and loaded. Look up your fields, effects
 * and queries again afterwards. */
ORDAIN_CHECKED ordain_error *ordain_world_reload(ordain_world *world, const ordain_rules *rules,
                                                 bool drop_unknown);

/* Lists diagnostics for data that was dropped, changed or left out when the world started or
 * loaded. */
ORDAIN_CHECKED ordain_error *ordain_world_warnings(const ordain_world *world, ordain_value *list);

/* Writes a hash of all the state that a save holds, as 32 hex digits and a NUL. Multiplayer peers
 * that made the same changes get the same hash, on any machine and from any language. */
ORDAIN_CHECKED ordain_error *ordain_world_hash(const ordain_world *world, char hex[33]);

/* Returns an object with a hash under the name of each column, such as "Pop.size". Peers whose
 * hashes differ can compare these to find out where. */
ORDAIN_CHECKED ordain_error *ordain_world_column_hashes(const ordain_world *world, ordain_value *hashes);

/* ---- One entity --------------------------------------------------------------------------- */

/* Creates an entity. `named` gives field values by name, and other fields get their defaults. */
ORDAIN_CHECKED ordain_error *ordain_world_spawn(ordain_world *world, const char *kind,
                                                const ordain_value *named, size_t count,
                                                ordain_entity *entity);

/* Finds the entity with this key, or 0 if there is none. Pass a composite key as a list. */
ORDAIN_CHECKED ordain_error *ordain_world_find(const ordain_world *world, const char *kind,
                                               ordain_value key, ordain_entity *entity);

/* Finds the entity with this id, or 0 if there is none. */
ORDAIN_CHECKED ordain_error *ordain_world_entity(const ordain_world *world, const char *kind,
                                                 uint64_t id, ordain_entity *entity);

/* Lists the entities of a kind, in the order of its columns. */
ORDAIN_CHECKED ordain_error *ordain_world_entities(const ordain_world *world, const char *kind,
                                                   ordain_value *list);

/* Whether an entity exists; false for NULL. */
bool ordain_world_contains(const ordain_world *world, ordain_entity entity);

/* Returns an entity's key if that is one text, number or enum member, and otherwise ORDAIN_NONE. */
ORDAIN_CHECKED ordain_error *ordain_world_key(const ordain_world *world, ordain_entity entity,
                                              ordain_value *key);

/* Destroys an entity and the children that require it as their parent. An entity that is already
 * gone is a "no-entity" error, and an item is a "not-assignable" one. */
ORDAIN_CHECKED ordain_error *ordain_world_destroy(ordain_world *world, ordain_entity entity);

/* These read and write fields and globals. Reading a derived field computes it. Writing a number
 * clamps and rounds it, as an assignment in a rule does. */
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

/* All columns of a kind have the same row order: by the parent's id, then by id.
 *
 * These four functions return pointers into the world's own memory. They may compact the world
 * first, so they take it as non-const. The pointers stay valid until any other function that takes
 * the world as non-const is called. */
ORDAIN_CHECKED ordain_error *ordain_world_ids(ordain_world *world, const char *kind,
                                              const uint32_t **ids, size_t *count);
ORDAIN_CHECKED ordain_error *ordain_world_numbers(ordain_world *world, const ordain_field *field,
                                                  const double **numbers, size_t *count);
ORDAIN_CHECKED ordain_error *ordain_world_bools(ordain_world *world, const ordain_field *field,
                                                const bool **bools, size_t *count);
/* Returns an enum field as the zero-based indexes of its members. */
ORDAIN_CHECKED ordain_error *ordain_world_members(ordain_world *world, const ordain_field *field,
                                                  const uint32_t **members, size_t *count);

/* Copies a number field into your own array, whose `count` must equal the kind's entity count. Use
 * it for a stat or a derived field, which is computed and so has no memory to point into. */
ORDAIN_CHECKED ordain_error *ordain_world_copy_numbers(const ordain_world *world,
                                                       const ordain_field *field, double *numbers,
                                                       size_t count);

/* Copies a link field in the same way, as the id of each target, or 0 for none. */
ORDAIN_CHECKED ordain_error *ordain_world_copy_links(const ordain_world *world, const ordain_field *field,
                                                     uint32_t *ids, size_t count);

/* These store a value for every entity, or store nothing if any value is invalid. ordain_world_fill
 * accepts a field of any type. */
ORDAIN_CHECKED ordain_error *ordain_world_fill_numbers(ordain_world *world, const ordain_field *field,
                                                       const double *numbers, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill_bools(ordain_world *world, const ordain_field *field,
                                                     const bool *bools, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill_members(ordain_world *world, const ordain_field *field,
                                                       const uint32_t *members, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill_links(ordain_world *world, const ordain_field *field,
                                                     const uint32_t *ids, size_t count);
ORDAIN_CHECKED ordain_error *ordain_world_fill(ordain_world *world, const ordain_field *field,
                                               const ordain_value *values, size_t count);

/* Adds entities with default values to a kind that has no key and no parent. The new entities come
 * last in its columns. */
ORDAIN_CHECKED ordain_error *ordain_world_spawn_many(ordain_world *world, const char *kind,
                                                     size_t count);

/* ---- The change feed ---------------------------------------------------------------------- */

/* Says which fields you follow, and remembers what you have been told of them. It works with any world
 * of the rules that it was made from, across roll-backs, clones and loaded saves. */
typedef struct ordain_feed ordain_feed;

/* Makes a feed of all globals and stored fields. */
ORDAIN_CHECKED ordain_error *ordain_feed_new(const ordain_rules *rules, ordain_feed **feed);

/* Makes a feed of what `names` list. "Unit" is the stored fields of a kind, "Unit.id" only its
 * spawning and destruction, "Unit.attack" one field, stat or derived field, and "gold" a global. */
ORDAIN_CHECKED ordain_error *ordain_feed_of(const ordain_rules *rules, const char *const *names,
                                            size_t count, ordain_feed **feed);
void ordain_feed_free(ordain_feed *feed);

/* Returns what has changed since the feed was last read. The first call lists everything as new.
 *     `kinds`    each with its `kind`, the entities `spawned` and `destroyed`, and its `fields`
 *     `fields`   each with its `field`, the `entities` that are new or changed, and their `values`
 *     `globals`  each with its `name` and `value` */
ORDAIN_CHECKED ordain_error *ordain_world_changes(ordain_world *world, ordain_feed *feed,
                                                  ordain_value *changes);

/* ---- Checkpoints -------------------------------------------------------------------------- */

/* A point that a world can be rolled back to, at a cost that follows what has changed. Checkpoints
 * nest. The world records its changes until you free them. */
typedef struct ordain_checkpoint ordain_checkpoint;

ORDAIN_CHECKED ordain_error *ordain_world_checkpoint(ordain_world *world, ordain_checkpoint **checkpoint);

/* Undoes everything since a checkpoint, which stays valid. The ids of the entities spawned since then
 * will be used again. A checkpoint of another world, from before a reload, or later than one that you
 * have rolled back to is a "stale-checkpoint" error. */
ORDAIN_CHECKED ordain_error *ordain_world_roll_back(ordain_world *world,
                                                    const ordain_checkpoint *checkpoint);
void ordain_checkpoint_free(ordain_checkpoint *checkpoint);

/* ---- Queries and tooltips ----------------------------------------------------------------- */

/* A compiled expression over a world, such as "sum(Pop, size)". */
typedef struct ordain_query ordain_query;

/* Compiles a query. Each value in `named` declares an input with that value's name and type.
 * Evaluations pass the inputs in the same order. */
ORDAIN_CHECKED ordain_error *ordain_rules_query(const ordain_rules *rules, const char *text,
                                                const ordain_value *named, size_t count,
                                                ordain_query **query);

/* Compiles a query whose inputs are declared by `names` and `types`. A type is "number", "bool",
 * "text", "loc", an enum, a kind, or a list of one of these, such as "[Unit]". */
ORDAIN_CHECKED ordain_error *ordain_rules_query_typed(const ordain_rules *rules, const char *text,
                                                      const char *const *names, const char *const *types,
                                                      size_t count, ordain_query **query);
void ordain_query_free(ordain_query *query);

/* Evaluates a query. This changes nothing, so one multiplayer peer may call it without the others.
 * A fault is an error. */
ORDAIN_CHECKED ordain_error *ordain_world_eval(const ordain_world *world, const ordain_query *query,
                                               const ordain_value *inputs, size_t count,
                                               ordain_value *value);

/* Like ordain_world_eval, but each call makes fresh random draws, and so changes the world. */
ORDAIN_CHECKED ordain_error *ordain_world_roll(ordain_world *world, const ordain_query *query,
                                               const ordain_value *inputs, size_t count,
                                               ordain_value *value);

/* Explains a query's value as a tree of its subexpressions. The root has `display`, the whole tree
 * as text. Every node is an object with its `text`, `role`, `value`, whether it `holds`, its
 * `fault` and its child `parts`, as docs/formulas.md describes. A stat also has the `lines` that
 * add up to its value. */
ORDAIN_CHECKED ordain_error *ordain_world_explain(const ordain_world *world, const ordain_query *query,
                                                  const ordain_value *inputs, size_t count,
                                                  ordain_value *tree);

/* Returns what a player should see of a query: an object with its `value`, the `reasons` why a
 * condition fails, a stat's `lines`, and all of that as `display` text. Each line has a `title` and
 * a `change`, and the changes add up to the value. A fault is an error. */
ORDAIN_CHECKED ordain_error *ordain_world_tooltip(const ordain_world *world, const ordain_query *query,
                                                  const ordain_value *inputs, size_t count,
                                                  ordain_value *tooltip);

/* The callback of ordain_world_preview. It may change the clone in any way, and returns an error or
 * NULL. It must not throw, or keep or free the clone. */
typedef ordain_error *(*ordain_action)(void *data, ordain_world *clone);

/* Runs `action` on a clone of the world, to show what an effect, an option or a tick would do. The
 * result is an object with `messages`, `faults`, `changes`, the count of those `omitted` beyond
 * 1,000 for a field, and the changes as `display` text. A change has an `action` such as "set" or
 * "attach", the `kind`, `id` and `key` of its entity, a `name`, the values `before` and `after`, and
 * its own `display`. */
ORDAIN_CHECKED ordain_error *ordain_world_preview(const ordain_world *world, ordain_action action,
                                                  void *data, ordain_value *preview);

/* ---- Actions ------------------------------------------------------------------------------ */

/* Lists the names of the actions, in the order of their declarations. */
ORDAIN_CHECKED ordain_error *ordain_rules_actions(const ordain_rules *rules, ordain_value *list);

/* Lists what an entity is offered. Here and below, an `entity` of 0 stands for the whole world. An
 * offer has its `action`, `args`, `title` and `weight`, whether it is `open`, and if not, the
 * `reasons`. An argument that the caller must give is ORDAIN_NONE. */
ORDAIN_CHECKED ordain_error *ordain_world_offers(const ordain_world *world, ordain_entity entity,
                                                 ordain_value *list);

/* Returns the offer with these arguments, or ORDAIN_NONE if the entity is not offered it. */
ORDAIN_CHECKED ordain_error *ordain_world_offer(const ordain_world *world, ordain_entity entity,
                                                const char *action, const ordain_value *args,
                                                size_t count, ordain_value *offer);

/* Says whether the entity is offered the action with these arguments, and the offer is open. */
ORDAIN_CHECKED ordain_error *ordain_world_can(const ordain_world *world, ordain_entity entity,
                                              const char *action, const ordain_value *args,
                                              size_t count, bool *can);

/* Takes an action if it is offered and open. The result says whether it was `done`; if not, the
 * world is unchanged. Its `outcome` is "done", "not-offered", "closed" with a list of `reasons`, or
 * "faulted" with the `fault` as text. Exceeding a limit is an error. */
ORDAIN_CHECKED ordain_error *ordain_world_take(ordain_world *world, ordain_entity entity,
                                               const char *action, const ordain_value *args,
                                               size_t count, ordain_value *taken);

/* Shows what taking an action would do, as ordain_world_preview does. The result also has `taken`,
 * which is what ordain_world_take would return. */
ORDAIN_CHECKED ordain_error *ordain_world_preview_action(const ordain_world *world, ordain_entity entity,
                                                         const char *action, const ordain_value *args,
                                                         size_t count, ordain_value *preview);

/* ---- Events ------------------------------------------------------------------------------- */

/* Sets whether the host chooses the options of an entity's events, or of world-wide events if
 * `entity` is 0. Unclaimed events draw an option by weight. Claims are saved and hashed with the
 * world. */
ORDAIN_CHECKED ordain_error *ordain_world_claim(ordain_world *world, ordain_entity entity,
                                                bool is_claimed);

/* Lists the pending choices. Each has its `event`, `id`, `entity`, `title` and `options`. An option
 * has a `name`, a `text`, whether it `is_open`, and the explanation of its `condition`, if any. */
ORDAIN_CHECKED ordain_error *ordain_world_choices(const ordain_world *world, ordain_value *list);

ORDAIN_CHECKED ordain_error *ordain_world_choose(ordain_world *world, const char *event, uint64_t id,
                                                 const char *option);

/* Sets the language of event titles and options; the default is "en". Multiplayer peers may use
 * different languages. */
ORDAIN_CHECKED ordain_error *ordain_world_set_language(ordain_world *world, const char *language);

/* Returns the Fluent message with this name in the world's language, or ORDAIN_NONE if it is
 * missing. */
ORDAIN_CHECKED ordain_error *ordain_world_translate(const ordain_world *world, const char *name,
                                                    ordain_value *text);

/* Lists the languages that the game and its mods have Fluent files for. */
ORDAIN_CHECKED ordain_error *ordain_rules_languages(const ordain_rules *rules, ordain_value *list);

/* ---- Finding what went wrong -------------------------------------------------------------- */

/* The callback of ordain_world_tick_by_phases. Its arguments are valid until it returns. It may read
 * the world through the pointer that it is given, and must not throw. */
typedef void (*ordain_phase_callback)(void *data, const ordain_value *phase, const ordain_world *world);

/* Runs a tick, and calls `after` at the end of each phase with what ordain_world_tick_phase would
 * give. Peers can compare hashes there. */
ORDAIN_CHECKED ordain_error *ordain_world_tick_by_phases(ordain_world *world, ordain_phase_callback after,
                                                         void *data);

/* These start recording each change of an entity's field, or of a global. Ticks are slower until
 * ordain_world_stop_tracing, but give the same results. */
ORDAIN_CHECKED ordain_error *ordain_world_trace(ordain_world *world, ordain_entity entity,
                                                const ordain_field *field);
ORDAIN_CHECKED ordain_error *ordain_world_trace_global(ordain_world *world, const char *name);
ORDAIN_CHECKED ordain_error *ordain_world_stop_tracing(ordain_world *world);

/* Removes and lists the recorded changes. Each has its `tick` and `target`, the values `before` and
 * `after`, what it was made `by`, the statement's `file` and `line`, and `display` text. */
ORDAIN_CHECKED ordain_error *ordain_world_take_writes(ordain_world *world, ordain_value *list);

/* Lists the changes from one world to another, as a preview does, up to 1,000 for each field. */
ORDAIN_CHECKED ordain_error *ordain_world_diff(const ordain_world *earlier, const ordain_world *later,
                                               ordain_value *list);

/* Returns the entities of a kind as the text of a data file. */
ORDAIN_CHECKED ordain_error *ordain_world_to_csv(const ordain_world *world, const char *kind,
                                                 ordain_value *csv);

/* ---- Formulas, with no world -------------------------------------------------------------- */

typedef struct ordain_formula ordain_formula;

/* Compiles a formula whose inputs are numbers with the given names. */
ORDAIN_CHECKED ordain_error *ordain_formula_compile(const char *text, const char *const *names,
                                                    size_t count, ordain_formula **formula);
ORDAIN_CHECKED ordain_error *ordain_formula_warnings(const ordain_formula *formula,
                                                     ordain_value *list);
void ordain_formula_free(ordain_formula *formula);

/* The state of a random number generator. You own it, and may copy or save it. Each evaluation
 * advances it. Pass NULL instead if the formula draws no random numbers. */
typedef struct ordain_random {
    uint64_t state[2];
} ordain_random;

ordain_random ordain_random_new(uint64_t seed);

/* The fast way to evaluate a formula: pass a number for each input, in order. A condition's result
 * is 1 or 0. */
ORDAIN_CHECKED ordain_error *ordain_formula_call(const ordain_formula *formula, const double *inputs,
                                                 size_t count, ordain_random *random, double *result);

/* Like ordain_formula_call, for many rows. Each of the `count` input columns, and `results`, has
 * `rows` numbers; `results` may overlap the inputs. A row that faults yields NaN. */
ORDAIN_CHECKED ordain_error *ordain_formula_call_each(const ordain_formula *formula,
                                                      const double *const *columns, size_t count,
                                                      size_t rows, ordain_random *random,
                                                      double *results);

/* Evaluates a formula with inputs of any type, passed by name in an object or in order in a list.
 * The outcome is an object with the `value`, a list of `warnings`, and `set`, an object of the
 * assignments that the Silver Tree dialect's `set` asks you to make. */
ORDAIN_CHECKED ordain_error *ordain_formula_eval(const ordain_formula *formula, ordain_value inputs,
                                                 ordain_random *random, ordain_value *outcome);

/* Like ordain_world_explain, for a formula. It does not advance `random`, so it shows the draws
 * that the next evaluation will make. */
ORDAIN_CHECKED ordain_error *ordain_formula_explain(const ordain_formula *formula, ordain_value inputs,
                                                    const ordain_random *random, ordain_value *tree);

/* Settings for compiling formulas: a dialect, inputs of any type and your functions. Errors in the
 * settings are reported by ordain_context_compile. */
typedef struct ordain_context ordain_context;

/* The dialect is "ordain", "silvertree" or "globe". */
ORDAIN_CHECKED ordain_error *ordain_context_new(const char *dialect, ordain_context **context);

/* Adds an input with the type of `example`. The name of a number input may contain dots. */
void ordain_context_input(ordain_context *context, const char *name, ordain_value example);

/* Adds a function. Write its signature as for an `extern fn`: "height(x: number): number". */
void ordain_context_function(ordain_context *context, const char *signature,
                             ordain_function function, void *data);

/* Sets a limit on each evaluation of a formula. The names are those of ordain_builder_limit. */
void ordain_context_limit(ordain_context *context, const char *name, uint64_t most);

ORDAIN_CHECKED ordain_error *ordain_context_compile(const ordain_context *context, const char *text,
                                                    ordain_formula **formula);
void ordain_context_free(ordain_context *context);

/* ---- Other runtimes ----------------------------------------------------------------------- */

/* Keeps every thread on its own stack from now on, as Mono's garbage collectors require. Work that
 * needs more stack runs on a new thread, while the caller waits. Call it before anything else, and
 * only if you never call Ordain from a fibre. */
void ordain_keep_to_thread_stacks(void);

#ifdef __cplusplus
}
#endif

#undef ORDAIN_CHECKED

#endif
