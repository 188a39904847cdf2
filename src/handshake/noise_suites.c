#include "tinlatch/noise.h"

#define READY_MADE(variable, sizes, pattern, psk, layer)                                           \
    TNL_PRIVATE_NOISE_SUITE(, variable, sizes, TNL_PRIVATE_FOR_CHANNELS,                           \
                            TNL_PRIVATE_PATTERN_##pattern, #pattern, psk, 25519, layer)

READY_MADE(tnl_suite_noise_xx, NOISE_XX, XX, none, ChaChaPoly_SHA256);
READY_MADE(tnl_suite_noise_nnpsk0, NOISE_NNPSK0, NN, psk0, ChaChaPoly_SHA256);
READY_MADE(tnl_suite_disco_nk, DISCO_NK, NK, none, Xoodoo);
