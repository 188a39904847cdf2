/* Read before device.c: its suite becomes Disco_KK over Xoodoo, with the group that GROUP names. */
#include <tinlatch/legacy.h>
#include <tinlatch/noise.h>

#define DEFINE_SUITE(group) TNL_NOISE_SUITE(hybrid, KK, none, group, Xoodoo)
DEFINE_SUITE(GROUP);

#define SUITE hybrid
#define SUITE_NAME hybrid
