/* Memory and configuration for both sides of Disco_NK_25519_Xoodoo, through the handshake API. */
#include <tinlatch/noise.h>

#include "base/bytes.h"

enum { MEMORY, CONFIG, MESSAGE, TRANSPORT };

/* The paper counts one for sending and one for receiving. We count both, and use one. */
enum { BUFFER_SIZE = 128 };

static struct party {
    tnl_config config;
    uint8_t memory[TNL_HANDSHAKE_SIZE(DISCO_NK)];
    uint8_t message[BUFFER_SIZE];
    uint8_t transport[TNL_TRANSPORT_SIZE(DISCO_NK)];
} parties[2];

static uint8_t server_keys[64];
static const tnl_peer server = {.public_key = server_keys + 32};
static uint8_t next_byte;

static bool draw(void *context, uint8_t *out, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++) {
        out[i] = next_byte += 29;
    }
    return true;
}

/* Side 0 is the client. Returns the bytes of RAM that a side needs, stack aside. */
int bench_disco_setup(const uint8_t secret_and_public_key[64], unsigned seed)
{
    tnl_copy(server_keys, secret_and_public_key, sizeof server_keys);
    next_byte = (uint8_t)seed;
    for (unsigned side = 0; side < 2; side++) {
        parties[side].config.suite = &tnl_suite_disco_nk_bare;
        parties[side].config.role = (uint8_t)(TNL_INITIATOR + side);
        parties[side].config.random = draw;
    }
    parties[0].config.peers = &server;
    parties[0].config.peer_count = 1;
    parties[1].config.secret_key = server_keys;
    parties[1].config.public_key = server.public_key;
    parties[1].config.anonymous = true;
    return sizeof parties[0].memory + 2 * sizeof parties[0].message + sizeof(tnl_handshake *);
}

void bench_locate(const void **address, unsigned side, unsigned part)
{
    const struct party *party = &parties[side];
    const void *const parts[] = {party->memory, &party->config, party->message, party->transport};
    *address = parts[part];
}

void bench_disco_carry(unsigned from)
{
    tnl_copy(parties[1 - from].message, parties[from].message, BUFFER_SIZE);
}

int bench_disco_transport_size(void)
{
    return sizeof parties[0].transport;
}
