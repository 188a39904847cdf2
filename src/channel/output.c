/* Chooses what to send next, and builds it. */
#include "base/bytes.h"
#include "base/stack.h"
#include "channel/channel.h"

static uint8_t *record_body(const tnl_channel *channel)
{
    return channel->sender.packet + TNL_RECORD_BODY;
}

bool tnl_channel_seal(tnl_channel *channel, unsigned kind, size_t body_size)
{
    uint32_t counter = channel->records.counter;
    if (counter >= TNL_RECORD_COUNTERS) {
        tnl_session_lose(channel, TNL_ERR_TIMEOUT);
        return false;
    }
    uint8_t *record = channel->sender.packet;
    tnl_store(record + 1, channel->id, TNL_ID_SIZE);
    tnl_record_seal(&channel->records, channel->config->suite->cipher, record, kind, body_size);
    tnl_sender_load(&channel->sender, TNL_RECORD_OVERHEAD + body_size,
                    TNL_SERIALS + (unsigned)(counter % TNL_SERIALS),
                    kind == TNL_KIND_UNCONFIRMED ? 0 : channel->repeats);
    return true;
}

static void load_plain(tnl_channel *channel, unsigned type, uint32_t id, size_t body_size)
{
    channel->sender.packet[0] = (uint8_t)type;
    tnl_store(channel->sender.packet + 1, id, TNL_ID_SIZE);
    /* A responder sends one copy only, since it has not verified the address. */
    tnl_sender_load(&channel->sender, TNL_HEADER_SIZE + body_size, tnl_plain_serial(type, id),
                    channel->initiator ? channel->repeats : 0);
}

static void load_handshake(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    exchange->due = false;
    if (exchange->refresh) {
        record_body(channel)[0] = exchange->index;
        tnl_copy(record_body(channel) + 1, exchange->message, exchange->size);
        tnl_channel_seal(channel, TNL_KIND_REFRESH, (size_t)exchange->size + 1);
        return;
    }
    uint8_t *body = channel->sender.packet + TNL_HEADER_SIZE;
    unsigned type = TNL_PACKET_HANDSHAKE + (unsigned)exchange->index;
    size_t cookie_size = 0;
    if (exchange->has_cookie && exchange->index == 0) {
        type = TNL_PACKET_COOKIE_HELLO;
        cookie_size = TNL_COOKIE_SIZE;
    }
    tnl_copy(body, exchange->message + exchange->size, cookie_size);
    tnl_copy(body + cookie_size, exchange->message, exchange->size);
    load_plain(channel, type, exchange->id, cookie_size + exchange->size);
}

static unsigned lowest_bit(uint32_t bits)
{
    unsigned position = 0;
    for (; !(bits & 1); bits >>= 1) {
        position++;
    }
    return position;
}

static void load_signal(tnl_channel *channel)
{
    unsigned kind = lowest_bit(channel->signals);
    channel->signals &= (uint8_t)(channel->signals - 1);
    size_t size = 0;
    if (kind == TNL_KIND_ACK) {
        const tnl_window *window = &channel->inbox.window;
        uint8_t *body = record_body(channel);
        tnl_store(body, window->base | channel->records.replay.highest << 16, 4);
        tnl_store(body + 4, window->stored, 4);
        size = 4 + (channel->outbox.limit + 7U) / 8;
    }
    tnl_channel_seal(channel, kind, size);
}

static void load_message(tnl_channel *channel)
{
    tnl_outbox *outbox = &channel->outbox;
    unsigned position = lowest_bit(outbox->due);
    outbox->due &= outbox->due - 1;
    tnl_slot *slot = tnl_window_slot(&outbox->window, position);
    slot->stamp = (uint16_t)channel->records.counter;
    bool end = slot->size == TNL_SLOT_END;
    size_t size = end ? 0 : slot->size;
    tnl_store(record_body(channel), (uint32_t)outbox->window.base + position, TNL_SEQUENCE_SIZE);
    tnl_copy(record_body(channel) + TNL_SEQUENCE_SIZE, slot->bytes, size);
    tnl_channel_seal(channel, end ? TNL_KIND_END : TNL_KIND_CONFIRMED, TNL_SEQUENCE_SIZE + size);
}

bool tnl_channel_has_output(const tnl_channel *channel)
{
    return channel->sender.size != 0 || channel->exchange.due || channel->signals != 0 ||
           (channel->open && channel->outbox.due != 0);
}

void tnl_channel_notify(tnl_channel *channel, uint32_t id, unsigned reason)
{
    if (!tnl_channel_has_output(channel)) {
        channel->sender.packet[TNL_HEADER_SIZE] = (uint8_t)reason;
        load_plain(channel, TNL_PACKET_NOTICE, id, 1);
    }
}

static void load_next(tnl_channel *channel)
{
    if (channel->exchange.due) {
        load_handshake(channel);
    } else if (channel->signals != 0) {
        load_signal(channel);
    } else if (channel->open && channel->outbox.due != 0) {
        load_message(channel);
    }
}

size_t tnl_channel_output(tnl_channel *channel, uint8_t *out, size_t capacity, uint32_t now_ms)
{
    tnl_channel_clock(channel, now_ms);
    if (channel->sender.size == 0) {
        load_next(channel);
        tnl_wipe_stack();
    }
    if (channel->sender.size == 0 || capacity == 0) {
        return 0;
    }
    size_t size = channel->config->link->send(&channel->sender, out, capacity);
    if (size == 0) {
        tnl_channel_fail(channel, TNL_ERR_SIZE);
    }
    return size;
}
