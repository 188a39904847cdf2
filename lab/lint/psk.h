/* What examples/esphome/CMakeLists.txt defines, declared so that the linter can read the example.
 */
#include <stdint.h>

extern const uint8_t psk[32];
