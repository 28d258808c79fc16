/* Checks that stop the tests at the first failure, and say where. */
#include <ordain.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define FAILS(call, code) check_code((call), (code), __FILE__, __LINE__)
#define OK(call) FAILS(call, "")
#define SAYS(call, words) check_text((call), (words), __FILE__, __LINE__)
#define COUNT(array) (sizeof(array) / sizeof *(array))

void check(bool holds, const char *what, const char *file, int line);
void check_code(ordain_error *error, const char *code, const char *file, int line);
void check_text(ordain_error *error, const char *words, const char *file, int line);

bool is_text(const ordain_value *value, const char *text);

/* Whether the object has this text, or this number, under a name. */
bool has_text(const ordain_value *object, const char *name, const char *text);
bool has_number(const ordain_value *object, const char *name, double number);

/* Starts a small game with a field of each type. Its rules are returned through `rules`; if that is
 * NULL, only the world keeps them alive. */
ordain_world *start(ordain_rules **rules);

ordain_field *resolve(const ordain_rules *rules, const char *kind, const char *name);

void test_rules(void);
void test_worlds(void);
void test_columns(void);
void test_content(void);
void test_formulas(void);
void test_handles(void);
void test_mods(void);
void test_model(void);
void test_misuse(void);
void test_promises(void);
