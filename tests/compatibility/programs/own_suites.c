/* Defines a Noise suite and one over a legacy group, and sends a message through each, between
 * two channels in one program on a host. */
#include <stdio.h>
#include <sys/random.h>

#include <tinlatch/legacy.h>
#include <tinlatch/noise.h>
#include <tinlatch/primitives.h>
#include <tinlatch/tinlatch.h>

TNL_NOISE_SUITE(sensor, IK, psk2, 25519, ChaChaPoly_BLAKE2s); /* then config.suite = &sensor */
static uint8_t sensor_memory[TNL_CHANNEL_SIZE(sensor, 64, 1)];

TNL_NOISE_SUITE(old_node, KK, none, sp160, Xoodoo);
static uint8_t old_node_memory[TNL_CHANNEL_SIZE(old_node, 64, 1)];

static uint8_t hub_memory[sizeof sensor_memory + sizeof old_node_memory]; /* enough for either */

typedef tnl_status (*derivation)(uint8_t *public_key, const uint8_t *secret_key);

static bool draw(void *context, uint8_t *out, size_t size)
{
    (void)context;
    return getentropy(out, size) == 0;
}

/* Does a channel's work, and hands its next packet to the other. */
static void step(tnl_channel *channel, tnl_channel *other)
{
    tnl_poll poll;
    uint8_t packet[TNL_MIN_MTU];
    tnl_channel_work(channel, 1000);
    tnl_channel_poll(channel, &poll, 0);
    if (poll.wants & TNL_WANT_OUTPUT) {
        size_t size = tnl_channel_output(channel, packet, sizeof packet, 0);
        tnl_channel_input(other, packet, size, NULL, 0);
    }
}

static bool greet(tnl_config shared, derivation derive, void *memory, size_t size)
{
    uint8_t secret_keys[2][32];
    uint8_t public_keys[2][32];
    const tnl_peer peers[2] = {{.public_key = public_keys[1]}, {.public_key = public_keys[0]}};
    tnl_config device_config = shared;
    tnl_config hub_config = shared;
    for (int side = 0; side < 2; side++) {
        if (!draw(NULL, secret_keys[side], 32) || derive(public_keys[side], secret_keys[side])) {
            return false;
        }
        tnl_config *config = side == 0 ? &device_config : &hub_config;
        config->role = side == 0 ? TNL_INITIATOR : TNL_RESPONDER;
        config->link = &tnl_link_packet;
        config->secret_key = secret_keys[side];
        config->public_key = public_keys[side];
        config->peers = &peers[side];
        config->peer_count = 1;
        config->random = draw;
    }
    tnl_channel *device;
    tnl_channel *hub;
    if (tnl_channel_init(&device, memory, size, &device_config) || tnl_channel_start(device) ||
        tnl_channel_init(&hub, hub_memory, sizeof hub_memory, &hub_config) ||
        tnl_channel_start(hub)) {
        return false;
    }

    uint8_t message[64];
    size_t length = 0;
    bool sent = false;
    bool arrived = false;
    for (int turn = 0; turn < 1000 && !arrived; turn++) {
        sent = sent || tnl_channel_send(device, (const uint8_t *)"hello", 5, NULL) == TNL_OK;
        step(device, hub);
        step(hub, device);
        arrived = tnl_channel_recv(hub, message, sizeof message, &length, NULL) == TNL_OK;
    }
    tnl_channel_wipe(device);
    tnl_channel_wipe(hub);
    return arrived && printf("The hub read \"%.*s\".\n", (int)length, (const char *)message) > 0;
}

int main(void)
{
    static uint8_t psk[TNL_PSK_SIZE];
    const tnl_config modern = {.suite = &sensor, .psk = psk, .psk_size = sizeof psk};
    const tnl_config legacy = {.suite = &old_node};
    return !(draw(NULL, psk, sizeof psk) &&
             greet(modern, tnl_x25519_public_key, sensor_memory, sizeof sensor_memory) &&
             greet(legacy, tnl_sp160_public_key, old_node_memory, sizeof old_node_memory));
}
