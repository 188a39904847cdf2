/* The suite with the most state, and the largest messages. */
#include "tinlatch/legacy.h"
#include "tinlatch/noise.h"
#include "tinlatch/tinlatch.h"

TNL_NOISE_SUITE(largest, NN, none, ffdhe8192, Xoodoo);

/* The signature is tnl_random's. NOLINTNEXTLINE(readability-non-const-parameter) */
static bool fail(void *context, uint8_t *out, size_t size)
{
    (void)context;
    (void)out;
    (void)size;
    return false;
}

size_t largest_channel_size(unsigned window)
{
    static tnl_config config = {
        .suite = &largest,
        .role = TNL_RESPONDER,
        .link = &tnl_link_stream,
        .max_message = TNL_MAX_MESSAGE,
        .random = fail,
        .anonymous = true,
    };
    config.window = (uint8_t)window;
    return tnl_channel_size(&config);
}
