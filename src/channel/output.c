#include "channel/output.h"

#include "base/bytes.h"
#include "channel/features.h"
#include "channel/recovery.h"
#include "channel/session.h"

static uint8_t *record_body(const tnl_channel *channel)
{
    return channel->sender.packet + TNL_RECORD_BODY;
}

bool tnl_channel_seal(tnl_channel *channel, unsigned kind, size_t body_size)
{
    uint32_t counter = channel->keys->records.counter;
    if (counter >= TNL_RECORD_COUNTERS) {
        tnl_session_lose(channel, TNL_ERR_TIMEOUT);
        return false;
    }
    uint8_t *record = channel->sender.packet;
    tnl_store(record + 1, channel->session_id, TNL_ID_SIZE);
    tnl_record_seal(&channel->keys->records, channel->config->suite->cipher, record, kind,
                    body_size);
    tnl_sender_load(&channel->sender, TNL_RECORD_OVERHEAD + body_size,
                    TNL_SERIALS + (unsigned)(counter % TNL_SERIALS),
                    kind == TNL_KIND_UNCONFIRMED || kind == TNL_KIND_AGREED_CONFIRMED
                        ? 0
                        : channel->session.repeats);
    return true;
}

void tnl_channel_load_plain(tnl_channel *channel, unsigned type, uint32_t id, size_t size)
{
    uint8_t *packet = channel->sender.packet;
    packet[0] = (uint8_t)type;
    tnl_sender_load(&channel->sender, size, tnl_plain_serial(type, id), channel->exchange.repeats);
    tnl_store(packet + 1, id, TNL_ID_SIZE);
}

/* Writes the cookie and the name that a hello may have, and returns where its message goes. */
static uint8_t *write_hello_prefix(const tnl_channel *channel, uint8_t *next)
{
    const tnl_exchange *exchange = &channel->exchange;
    if (exchange->has_cookie) {
        tnl_copy(next, exchange->cookie, TNL_COOKIE_SIZE);
        next += TNL_COOKIE_SIZE;
    }
    if (exchange->named) {
        const tnl_peer *expected = channel->handshake->peer;
        tnl_write_name(next, channel->config->suite,
                       expected != NULL ? expected->public_key : NULL);
        next += TNL_NAME_SIZE;
    }
    return next;
}

static unsigned hello_type(const tnl_exchange *exchange)
{
    if (exchange->named) {
        return exchange->has_cookie ? TNL_PACKET_COOKIE_NAMED_HELLO : TNL_PACKET_NAMED_HELLO;
    }
    return exchange->has_cookie ? TNL_PACKET_COOKIE_HELLO : TNL_PACKET_HANDSHAKE;
}

void tnl_channel_load_handshake(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    uint8_t *packet = channel->sender.packet;
    uint8_t *message = packet + TNL_HEADER_SIZE;
    unsigned type = TNL_PACKET_HANDSHAKE + (unsigned)exchange->index;
    exchange->due = false;
    if (exchange->refresh) {
        message = packet + TNL_RECORD_BODY;
        *message++ = exchange->index;
    } else if (exchange->index == 0) {
        exchange->hello_at = tnl_short_clock(channel);
        type = hello_type(exchange);
        message = write_hello_prefix(channel, message);
    }
    tnl_copy(message, exchange->message, exchange->size);
    if (exchange->refresh) {
        tnl_channel_seal(channel, TNL_KIND_REFRESH, (size_t)exchange->size + 1);
    } else {
        tnl_channel_load_plain(channel, type, exchange->id,
                               (size_t)(message - packet) + exchange->size);
    }
}

static unsigned lowest_bit(uint32_t bits)
{
    unsigned position = 0;
    for (; !(bits & 1); bits >>= 1) {
        position++;
    }
    return position;
}

/* A responder whose handshake had no room for an offer makes it late, by an acknowledgement in the
 * agreed form. A plain one follows, for a peer of the first release. So only every other record may
 * offer, and only the first few do. */
static bool offers_recovery(const tnl_channel *channel)
{
    enum { OFFERING_RECORDS = 8 };
    uint32_t counter = channel->keys->records.counter;
    return !channel->session.agreed && channel->session.offered == 0 && !channel->initiator &&
           !channel->config->private_first_release && counter < OFFERING_RECORDS &&
           counter % 2 == 0;
}

static void load_signal(tnl_channel *channel)
{
    tnl_session *session = &channel->session;
    unsigned kind = lowest_bit(session->signals);
    session->signals &= (uint8_t)(session->signals - 1);
    size_t size = 0;
    if (kind == TNL_KIND_ACK) {
        const tnl_window *window = &channel->inbox.window;
        uint8_t *body = record_body(channel);
        tnl_store(body, window->base | channel->keys->records.replay.highest << 16, 4);
        tnl_store(body + 4, window->stored, 4);
        size = 4 + (channel->outbox.limit + 7U) / 8;
        session->ack_delay = 0;
        bool offers = offers_recovery(channel);
        if (offers) {
            tnl_session_signal(session, TNL_KIND_ACK);
        }
        if (session->agreed || offers) {
            kind = tnl_has_more_to_send(channel) ? TNL_KIND_ACK_AND_MORE : TNL_KIND_ACK_AND_NO_MORE;
        }
    }
    tnl_channel_seal(channel, kind, size);
}

static void load_message(tnl_channel *channel)
{
    tnl_outbox *outbox = &channel->outbox;
    unsigned position = lowest_bit(outbox->due);
    outbox->due &= outbox->due - 1;
    tnl_slot *slot = tnl_window_slot(&outbox->window, position);
    slot->stamp = (uint16_t)channel->keys->records.counter;
    uint8_t *body = record_body(channel);
    tnl_store(body, (uint32_t)outbox->window.base + position, TNL_SEQUENCE_SIZE);
    unsigned kind = TNL_KIND_END;
    size_t size = TNL_SEQUENCE_SIZE;
    if (slot->size != TNL_SLOT_END) {
        kind = channel->session.agreed ? TNL_KIND_AGREED_CONFIRMED : TNL_KIND_CONFIRMED;
        size += slot->size;
        tnl_copy(body + TNL_SEQUENCE_SIZE, slot->bytes, slot->size);
    }
    tnl_channel_seal(channel, kind, size);
}

bool tnl_channel_has_output(const tnl_channel *channel)
{
    const tnl_session *session = &channel->session;
    /* If a ping could displace a kept packet, two sides that both mend one would never finish. */
    return channel->sender.size != 0 || channel->exchange.due ||
           (session->signals | session->features_due) != 0 ||
           (session->pinged && channel->sender.kept == 0) || tnl_message_may_go(channel);
}

void tnl_channel_load_next(tnl_channel *channel)
{
    tnl_session *session = &channel->session;
    if (!tnl_channel_has_output(channel) || tnl_features_run(channel, TNL_HOOK_LOAD, NULL)) {
        return;
    }
    if (session->pinged) {
        session->pinged = false;
        tnl_session_signal(session, TNL_KIND_ACK);
    }
    if (channel->exchange.due) {
        channel->recovery->carrier->load(channel);
    } else if (session->signals != 0) {
        load_signal(channel);
    } else {
        load_message(channel);
    }
}

tnl_slot *tnl_message_in_sender(const tnl_channel *channel)
{
    /* A record may outlast its session, whose keys an endpoint then takes away. */
    return channel->session.open && channel->sender.size != 0 &&
                   tnl_is_record(tnl_sender_type(&channel->sender))
               ? tnl_latest_message(channel)
               : NULL;
}

void tnl_note_departure(tnl_channel *channel, tnl_slot *message, uint16_t size)
{
    tnl_sender *sender = &channel->sender;
    tnl_store(message->sent_at, channel->now, sizeof message->sent_at);
    /* New keys repeat stamps, so only the packet itself can say what it is, and how long. */
    if ((sender->packet[0] & TNL_RECORD_KIND) == TNL_KIND_AGREED_CONFIRMED &&
        sender->pieces.piece_size != 0) {
        sender->kept = size;
    }
    tnl_session_postpone(channel);
    if (channel->recovery->pacer != NULL) {
        channel->recovery->pacer->update(channel);
    }
}

void tnl_channel_notify(tnl_channel *channel, uint32_t id, unsigned reason)
{
    if (!tnl_channel_has_output(channel)) {
        channel->sender.packet[TNL_HEADER_SIZE] = (uint8_t)reason;
        tnl_channel_load_plain(channel, TNL_PACKET_NOTICE, id, TNL_NOTICE_SIZE);
    }
}
