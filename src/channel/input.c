/* Sorts what arrives. Only a record is authenticated here; all else may be anyone's, and changes
 * nothing but the exchange. */
#include "base/bytes.h"
#include "base/stack.h"
#include "channel/channel.h"

enum { BURST = 4 };

/* Whether a stranger's hello may take the place of the present exchange. */
static bool may_interrupt(const tnl_channel *channel)
{
    const tnl_exchange *exchange = &channel->exchange;
    if (channel->exchange.refresh) {
        /* Only when it has long stalled, as it does if the initiator has rebooted. */
        return exchange->timer.running &&
               exchange->timer.patience < tnl_timeout(channel->config) / 4;
    }
    return exchange->stage < TNL_EXCHANGE_STARTING || exchange->stage == TNL_EXCHANGE_WAITING;
}

static tnl_status take_hello(tnl_channel *channel, uint32_t id, const uint8_t *hello, size_t size)
{
    uint32_t interval = tnl_or_default(channel->config->handshake_interval_ms, 1000);
    if (!may_interrupt(channel) || channel->handshake_debt > (BURST - 1) * interval) {
        return tnl_channel_drop(channel, TNL_COUNT_NO_ROOM);
    }
    channel->handshake_debt += interval;
    tnl_exchange_answer(channel, hello, size, false);
    channel->exchange.id = id;
    return TNL_OK;
}

static bool names_attempt(const tnl_channel *channel, uint32_t id)
{
    const tnl_exchange *exchange = &channel->exchange;
    return exchange->stage != TNL_EXCHANGE_IDLE && !exchange->refresh && id == exchange->id;
}

static bool names_session(const tnl_channel *channel, uint32_t id)
{
    return channel->open && id == channel->id;
}

static tnl_status refuse(tnl_channel *channel, uint32_t id, unsigned reason)
{
    if (!channel->initiator) {
        tnl_channel_notify(channel, id, reason);
    }
    return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
}

static tnl_status take_handshake(tnl_channel *channel, unsigned index, uint32_t id,
                                 const uint8_t *message, size_t size)
{
    if (names_attempt(channel, id)) {
        return channel->exchange.stage == TNL_EXCHANGE_REFUSED
                   ? refuse(channel, id, channel->exchange.index)
                   : tnl_exchange_take(channel, index, message, size);
    }
    if (channel->initiator || (names_session(channel, id) && (index == 0 || channel->heard))) {
        return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED); /* a late duplicate */
    }
    return index == 0 ? take_hello(channel, id, message, size)
                      : refuse(channel, id, TNL_NOTICE_UNKNOWN);
}

static tnl_status take_cookie(tnl_channel *channel, uint32_t id, const uint8_t *cookie)
{
    tnl_exchange *exchange = &channel->exchange;
    if (!names_attempt(channel, id) || exchange->stage != TNL_EXCHANGE_WAITING ||
        exchange->index != 0) {
        return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
    }
    tnl_copy(exchange->message + exchange->size, cookie, TNL_COOKIE_SIZE);
    /* A second cookie waits for the timer, or two ends could trade them at full speed. */
    exchange->due = exchange->due || !exchange->has_cookie;
    exchange->has_cookie = true;
    return TNL_OK;
}

static tnl_status take_notice(tnl_channel *channel, uint32_t id, unsigned reason)
{
    unsigned stage = channel->exchange.stage;
    if (names_attempt(channel, id) && stage == TNL_EXCHANGE_WAITING) {
        tnl_exchange_fail(channel, tnl_notice_error(reason), false);
        return TNL_OK;
    }
    if (names_session(channel, id) && reason == TNL_NOTICE_UNKNOWN && stage == TNL_EXCHANGE_IDLE &&
        !tnl_is_winding_down(channel)) {
        /* If the notice is forged, the answer to the ping calls off the handshake. */
        channel->probing = true;
        channel->signals |= TNL_SIGNAL(TNL_KIND_PING);
        tnl_exchange_enter(channel, TNL_EXCHANGE_PAUSED, false);
        return TNL_OK;
    }
    return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
}

static tnl_status take_packet(tnl_channel *channel, const uint8_t *packet, size_t size)
{
    /* No packet is shorter than a notice, so a notice never amplifies. */
    if (size < TNL_NOTICE_SIZE) {
        return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
    }
    unsigned type = packet[0];
    uint32_t id = tnl_load(packet + 1, TNL_ID_SIZE);
    if (tnl_is_record(type) && size >= TNL_RECORD_OVERHEAD) {
        return names_session(channel, id) ? tnl_session_take(channel, size - TNL_RECORD_OVERHEAD)
                                          : refuse(channel, id, TNL_NOTICE_UNKNOWN);
    }
    const uint8_t *body = packet + TNL_HEADER_SIZE;
    size -= TNL_HEADER_SIZE;
    if (type == TNL_PACKET_COOKIE_HELLO && size > TNL_COOKIE_SIZE) {
        /* Cookies are the business of the server in front of us. */
        return take_handshake(channel, 0, id, body + TNL_COOKIE_SIZE, size - TNL_COOKIE_SIZE);
    }
    if (tnl_is_handshake(type) && type != TNL_PACKET_COOKIE_HELLO) {
        return take_handshake(channel, type - TNL_PACKET_HANDSHAKE, id, body, size);
    }
    if (channel->initiator && type == TNL_PACKET_COOKIE && size == TNL_COOKIE_SIZE) {
        return take_cookie(channel, id, body);
    }
    if (channel->initiator && type == TNL_PACKET_NOTICE && size == 1) {
        return take_notice(channel, id, body[0]);
    }
    return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
}

tnl_status tnl_channel_input(tnl_channel *channel, const uint8_t *bytes, size_t size, size_t *used,
                             uint32_t now_ms)
{
    tnl_status status = TNL_OK;
    tnl_channel_clock(channel, now_ms);
    if (channel->failed) {
        status = channel->error;
    } else if (channel->exchange.stage == TNL_EXCHANGE_UNSTARTED) {
        status = tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
    } else {
        tnl_receiver *receiver = &channel->receiver;
        int result = channel->config->link->receive(receiver, bytes, &size);
        if (result == TNL_LINK_PACKET) {
            status = take_packet(channel, receiver->packet, receiver->size);
            tnl_wipe_stack();
        } else if (result != TNL_LINK_PARTIAL) {
            status =
                tnl_channel_drop(channel, result == TNL_LINK_BAD_CHECKSUM ? TNL_COUNT_CHECKSUM
                                                                          : TNL_COUNT_MALFORMED);
        }
    }
    if (used != NULL) {
        *used = size;
    }
    return status;
}
