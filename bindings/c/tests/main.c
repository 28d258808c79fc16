#include "check.h"

int main(void) {
    CHECK(strcmp(ordain_version(), ORDAIN_VERSION) == 0);
    test_rules();
    test_worlds();
    test_columns();
    test_content();
    test_formulas();
    test_handles();
    test_mods();
    test_model();
    test_misuse();
    test_promises();
    return 0;
}
