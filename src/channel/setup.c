/* A channel's life, and what the application can ask about it. */
#include "base/bytes.h"
#include "base/stack.h"
#include "channel/channel.h"

/* Memory holds, in this order: the channel; the suite's workspace, which ends with the peer's key;
 * the outbox's slots, the inbox's, and one for an unconfirmed message; the packets being
 * received and sent; a handshake message. */
TNL_STATIC_ASSERT(channel_fits, sizeof(tnl_channel) + sizeof(void *) <= TNL_PRIVATE_CHANNEL);
TNL_STATIC_ASSERT(slot_header, sizeof(tnl_slot) == 4);

static size_t window_size(const tnl_config *config)
{
    return config->window != 0 ? config->window : 1U;
}

static size_t packet_capacity(const tnl_config *config)
{
    size_t record = TNL_RECORD_OVERHEAD + TNL_SEQUENCE_SIZE + tnl_own_max_message(config);
    return TNL_PRIVATE_MAX(record, config->suite->packet);
}

size_t tnl_channel_size(const tnl_config *config)
{
    if (!tnl_handshake_accepts(config)) {
        return 0;
    }
    uint32_t intervals = config->retry_ms | config->retry_max_ms | config->timeout_ms |
                         config->keepalive_ms | config->handshake_interval_ms;
    if (config->link == NULL || config->suite->messages == 0 || intervals > TNL_MAX_INTERVAL ||
        config->window > TNL_MAX_WINDOW || config->max_message > TNL_MAX_MESSAGE ||
        tnl_rekey_after(config) < 16 || tnl_rekey_after(config) > TNL_RECORD_COUNTERS / 2) {
        return 0;
    }
    size_t slots = 2 * window_size(config) + 1;
    size_t stride = tnl_slot_stride(tnl_own_max_message(config));
    size_t workspace = config->suite->workspace;
    size_t packet = packet_capacity(config);
    /* A quarter of the sum, rounded up, cannot wrap where size_t has 16 bits. */
    if (TNL_PRIVATE_CHANNEL / 4 + workspace / 4 + slots * (stride / 4 + 1) + packet >
        SIZE_MAX / 4) {
        return 0;
    }
    return TNL_PRIVATE_CHANNEL + workspace + slots * stride + 3 * packet - TNL_HEADER_SIZE;
}

static uint8_t *place_window(tnl_window *window, const tnl_config *config, uint8_t *memory)
{
    window->slots = memory;
    window->size = (uint8_t)window_size(config);
    window->stride = (uint16_t)tnl_slot_stride(tnl_own_max_message(config));
    return memory + (size_t)window->size * window->stride;
}

tnl_status tnl_channel_init(tnl_channel **channel, void *memory, size_t size,
                            const tnl_config *config)
{
    size_t needed = tnl_channel_size(config);
    if (channel == NULL || memory == NULL || needed == 0) {
        return TNL_ERR_ARGUMENT;
    }
    if (size < needed) {
        return TNL_ERR_SIZE;
    }
    tnl_channel *self = tnl_align(memory);
    tnl_wipe(self, sizeof *self);
    self->config = config;
    self->initiator = tnl_is_initiator(config);
    self->jitter = 1;
    self->outbox.limit = 1;
    self->handshake = (tnl_handshake *)(self + 1);
    tnl_handshake_reset(self->handshake, config, 0);

    uint8_t *next = (uint8_t *)self->handshake + config->suite->workspace;
    next = place_window(&self->outbox.window, config, next);
    next = place_window(&self->inbox.window, config, next);
    self->unconfirmed = (tnl_slot *)next;
    size_t capacity = packet_capacity(config);
    self->receiver.capacity = (uint16_t)capacity;
    self->receiver.packet = next + self->inbox.window.stride;
    self->sender.packet = self->receiver.packet + capacity;
    self->exchange.message = self->sender.packet + capacity;
    *channel = self;
    return TNL_OK;
}

tnl_status tnl_channel_start(tnl_channel *channel)
{
    if (channel->failed) {
        return channel->error;
    }
    if (channel->exchange.stage != TNL_EXCHANGE_UNSTARTED) {
        return TNL_ERR_STATE;
    }
    channel->exchange.stage = channel->initiator ? TNL_EXCHANGE_STARTING : TNL_EXCHANGE_IDLE;
    return TNL_OK;
}

void tnl_channel_fail(tnl_channel *channel, tnl_status error)
{
    tnl_session_end(channel);
    tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    tnl_handshake_reset(channel->handshake, channel->config, 0);
    channel->sender.size = 0;
    channel->failed = true;
    channel->error = (int8_t)error;
}

void tnl_channel_wipe(tnl_channel *channel)
{
    tnl_channel_fail(channel, TNL_ERR_STATE);
    uint8_t *buffers = channel->outbox.window.slots;
    tnl_wipe(buffers,
             (size_t)(channel->exchange.message - buffers) + tnl_message_capacity(channel));
    tnl_wipe_stack_of_work();
}

tnl_status tnl_channel_drop(tnl_channel *channel, unsigned counter)
{
    channel->counts[counter]++;
    return TNL_DROPPED;
}

uint16_t tnl_channel_count(const tnl_channel *channel, unsigned counter)
{
    return counter <= TNL_COUNT_RENEWED ? channel->counts[counter] : 0;
}

const uint8_t *tnl_channel_peer(const tnl_channel *channel)
{
    return channel->open ? channel->peer.public_key : NULL;
}

const uint8_t *tnl_channel_binding(const tnl_channel *channel)
{
    return channel->open ? channel->binding : NULL;
}

const uint8_t *tnl_channel_candidate(const tnl_channel *channel)
{
    return tnl_exchange_awaits_application(channel) ? tnl_handshake_peer(channel->handshake) : NULL;
}

tnl_status tnl_channel_offer(tnl_channel *channel, const tnl_peer *peers, size_t count)
{
    return tnl_handshake_offer(channel->handshake, peers, count);
}

tnl_status tnl_channel_authorize(tnl_channel *channel, bool accept)
{
    return tnl_handshake_authorize(channel->handshake, accept);
}
