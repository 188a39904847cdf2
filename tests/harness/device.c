/* A device with one channel over a radio, which wakes for each packet. Both ends of a test run
 * this, built with SUITE as the descriptor and SUITE_NAME as the name of its sizes. */
#include <tinlatch/tinlatch.h>

#include "base/bytes.h"

#ifndef SUITE
#define SUITE tnl_suite_julia
#define SUITE_NAME JULIA
#endif
#define CHANNEL_SIZE(name) TNL_CHANNEL_SIZE(name, MAX_MESSAGE, 1)

enum { MAX_MESSAGE = 64 };

typedef struct {
    uint8_t secret_key[32], public_key[32], peer_key[32];
    uint8_t noise[32]; /* what the random source gives, round and round */
} provisions;

static provisions provided;
static size_t drawn;
static tnl_peer peer;
static tnl_config config;
static tnl_channel *channel;
static uint8_t memory[CHANNEL_SIZE(SUITE_NAME)];

static bool draw(void *context, uint8_t *out, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++) {
        out[i] = provided.noise[drawn++ % sizeof provided.noise];
    }
    return true;
}

int device_boot(unsigned role, const provisions *given)
{
    tnl_copy(&provided, given, sizeof provided);
    drawn = 0;
    peer.public_key = provided.peer_key;
    config.suite = &SUITE;
    config.role = (uint8_t)role;
    config.link = &tnl_link_packet;
    config.secret_key = provided.secret_key;
    config.public_key = provided.public_key;
    config.peers = &peer;
    config.peer_count = 1;
    config.random = draw;
    const tnl_status status = tnl_channel_init(&channel, memory, sizeof memory, &config);
    return status == TNL_OK ? tnl_channel_start(channel) : status;
}

/* Takes a packet unless size is 0, and does all work. Returns the size of the packet to send, or
 * the channel's error. */
int device_wake(uint8_t out[TNL_MIN_MTU], const uint8_t *packet, size_t size, uint32_t now_ms)
{
    tnl_poll poll;
    if (size > 0) {
        tnl_channel_input(channel, packet, size, NULL, now_ms);
    }
    for (;;) {
        tnl_channel_poll(channel, &poll, now_ms);
        if (poll.error != TNL_OK) {
            return poll.error;
        }
        if (!(poll.wants & TNL_WANT_WORK)) {
            return (int)tnl_channel_output(channel, out, TNL_MIN_MTU, now_ms);
        }
        tnl_channel_work(channel, 1);
    }
}

int device_send(const uint8_t *message, size_t size)
{
    return tnl_channel_send(channel, message, size, NULL);
}

/* Returns the size of the message, or 0 if there is none. */
int device_receive(uint8_t message[MAX_MESSAGE])
{
    size_t size = 0;
    return tnl_channel_recv(channel, message, MAX_MESSAGE, &size, NULL) == TNL_OK ? (int)size : 0;
}
