/* Resumption for the channel of live_channel.c. The stores are Python's. */
#include "base/bytes.h"
#include "live_channel.h"
#include "tinlatch/resumption.h"

/* In the order that tests/support/c_wake.py packs them. */
typedef struct {
    uint8_t feature, tries, wakes, on_demand, hold, authorize, prologue_size, boot_counter;
    uint8_t broken_random, private_first_release;
} wake_options;

enum { NO_FEATURE, OWN_FEATURE, PEERS_FEATURE };

static bool (*sound_random)(void *context, uint8_t *out, size_t size);
static bool random_is_broken;

static bool draw_unless_broken(void *context, uint8_t *out, size_t size)
{
    tnl_wipe(out, size);
    return !random_is_broken && sound_random(context, out, size);
}

int live_mend_random(void)
{
    random_is_broken = false;
    return TNL_OK;
}

/* After live_start: boots again with these. A responder has no resumption, and just starts. */
int live_boot(const wake_options *given, const uint8_t *resumption, size_t size)
{
    static const uint8_t prologue[UINT8_MAX] = {0};
    static tnl_resumption_settings settings;
    static tnl_feature feature;
    tnl_config *config = live_config();
    bool calling = config->role == TNL_INITIATOR;
    settings.tries = given->tries;
    settings.wakes = given->wakes;
    settings.on_demand = given->on_demand;
    feature.kind = calling == (given->feature == OWN_FEATURE) ? &tnl_feature_resumption_initiator
                                                              : &tnl_feature_resumption_responder;
    feature.settings = given->tries | given->wakes | given->on_demand ? &settings : NULL;
    config->features = given->feature != NO_FEATURE ? &feature : NULL;
    config->hold_confirmations = given->hold;
    config->authorize |= given->authorize;
    config->prologue = prologue;
    config->prologue_size = given->prologue_size;
    config->boot_counter = given->boot_counter;
    config->private_first_release = given->private_first_release;
    random_is_broken = given->broken_random;
    sound_random = config->random;
    config->random = draw_unless_broken;
    tnl_status status = live_init();
    if (status != TNL_OK) {
        return status;
    }
    return calling ? tnl_channel_wake(live_channel(), size != 0 ? resumption : NULL)
                   : tnl_channel_start(live_channel());
}

/* Before live_start, which knows nothing of the last boot's. */
int live_forget_boot(void)
{
    tnl_wipe(live_config(), sizeof(tnl_config));
    return TNL_OK;
}

int live_wake_outcome(void)
{
    return tnl_channel_wake_outcome(live_channel());
}

int live_is_resumed(void)
{
    return tnl_channel_is_resumed(live_channel());
}

int live_more(void)
{
    return tnl_channel_more(live_channel());
}

int live_promise_more(void)
{
    return tnl_channel_promise_more(live_channel(), true);
}

int live_confirm(uint32_t receipt)
{
    return tnl_channel_confirm(live_channel(), receipt);
}

/* Whether there is anything to store. */
int live_resumption(uint8_t out[TNL_RESUMPTION_SIZE])
{
    const uint8_t *resumption = tnl_channel_resumption(live_channel());
    if (resumption != NULL) {
        tnl_copy(out, resumption, TNL_RESUMPTION_SIZE);
    }
    return resumption != NULL;
}

int live_stored(unsigned stored)
{
    return tnl_channel_resumption_stored(live_channel(), stored);
}

/* Returns its kind, or 0. out takes the serial (4), the counter (2), the id and the resumption. */
int live_request(uint8_t *out)
{
    tnl_resumption_request request;
    if (!tnl_channel_resumption_request(live_channel(), &request)) {
        return TNL_REQUEST_NONE;
    }
    tnl_store(out, request.serial, 4);
    tnl_store(out + 4, request.counter, 2);
    tnl_copy(out + 6, request.id, TNL_RESUMPTION_ID_SIZE);
    if (request.resumption != NULL) {
        tnl_copy(out + 6 + TNL_RESUMPTION_ID_SIZE, request.resumption, TNL_RESUMPTION_SIZE);
    }
    return request.kind;
}

/* row is empty, or the resumption and perhaps the peer's key. */
int live_found(uint32_t serial, const uint8_t *row, size_t size, unsigned renew)
{
    return tnl_channel_resumption_found(
        live_channel(), serial, size != 0 ? row : NULL,
        size > TNL_RESUMPTION_SIZE ? row + TNL_RESUMPTION_SIZE : NULL, renew);
}

int live_written(uint32_t serial, unsigned written)
{
    return tnl_channel_resumption_written(live_channel(), serial, written);
}
