/* Carries a handshake over a link that loses, repeats and forges packets. */
#include "base/bytes.h"
#include "base/secret.h"
#include "channel/channel.h"

/* Attempts that an initiator makes before it reports the failure. */
enum { MAX_ATTEMPTS = 3 };

static void restart_handshake(tnl_channel *channel)
{
    tnl_handshake *handshake = channel->handshake;
    tnl_handshake_reset(handshake, channel->config, handshake->attempt + 1);
    if (channel->initiator && channel->peer.public_key != NULL) {
        tnl_handshake_expect(handshake, &channel->peer, NULL); /* it reconnects to the same peer */
    }
}

void tnl_exchange_enter(tnl_channel *channel, unsigned stage, bool refresh)
{
    tnl_exchange *exchange = &channel->exchange;
    if (exchange->stage > TNL_EXCHANGE_STARTING || channel->handshake->next == TNL_NEXT_FAILED) {
        restart_handshake(channel);
    }
    exchange->stage = (uint8_t)stage;
    exchange->refresh = refresh;
    exchange->due = false;
    exchange->has_cookie = false;
    tnl_retry_stop(&exchange->timer);
    if (stage == TNL_EXCHANGE_IDLE) {
        exchange->failures = 0;
    }
    if (stage != TNL_EXCHANGE_FINISHED) {
        exchange->index = 0;
    }
}

static void fail_attempt(tnl_channel *channel, tnl_status error, bool may_retry)
{
    tnl_exchange *exchange = &channel->exchange;
    if (!channel->open && channel->outbox.due == 0) {
        tnl_outbox_break(&channel->outbox); /* early data is never carried over */
    }
    if (may_retry && !channel->config->suite->single_attempt &&
        ++exchange->failures < MAX_ATTEMPTS) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_PAUSED, false);
        exchange->timer.doublings = exchange->failures - 1;
    } else if (channel->open && !channel->silent) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    } else {
        tnl_channel_fail(channel, error);
    }
}

void tnl_exchange_fail(tnl_channel *channel, tnl_status error, bool expired)
{
    tnl_exchange *exchange = &channel->exchange;
    /* Until the ephemeral meets a peer, only our own keys or random source can be at fault. */
    bool own_fault = exchange->stage <= TNL_EXCHANGE_STARTING && !expired;
    channel->counts[TNL_COUNT_FAILED]++;
    channel->error = (int8_t)error;
    if (own_fault && exchange->stage != TNL_EXCHANGE_STARTING && channel->open) {
        restart_handshake(channel); /* it was only precomputing */
    } else if (channel->exchange.refresh) {
        tnl_session_lose(channel, error);
    } else if (channel->initiator) {
        fail_attempt(channel, error, !own_fault && !expired && error != TNL_ERR_REFUSED);
    } else if (own_fault && !channel->open) {
        tnl_channel_fail(channel, error);
    } else if (own_fault || expired) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    } else {
        tnl_exchange_enter(channel, TNL_EXCHANGE_REFUSED, false);
        exchange->index = (uint8_t)tnl_refusal_reason(error);
        tnl_channel_notify(channel, exchange->id, exchange->index);
    }
}

static void latch(tnl_exchange *exchange, const uint8_t *message, size_t size)
{
    tnl_copy(exchange->message, message, size);
    exchange->size = (uint16_t)size;
    exchange->request_size = (uint16_t)size;
    exchange->due = false;
}

void tnl_exchange_answer(tnl_channel *channel, const uint8_t *hello, size_t size, bool refresh)
{
    tnl_exchange_enter(channel, TNL_EXCHANGE_STARTING, refresh);
    latch(&channel->exchange, hello, size);
}

tnl_status tnl_exchange_take(tnl_channel *channel, unsigned index, const uint8_t *message,
                             size_t size)
{
    tnl_exchange *exchange = &channel->exchange;
    bool waiting = exchange->stage == TNL_EXCHANGE_WAITING;
    if (waiting && index == exchange->index + 1U) {
        latch(exchange, message, size);
        exchange->index = (uint8_t)index;
        exchange->stage = TNL_EXCHANGE_WORKING;
        tnl_retry_stop(&exchange->timer);
        return tnl_handshake_read(channel->handshake, exchange->message, size);
    }
    /* The size must match, or a short forgery would draw a long reply. */
    if (!channel->initiator && (waiting || exchange->stage == TNL_EXCHANGE_FINISHED) &&
        index + 1 == exchange->index && size == exchange->request_size) {
        exchange->due = true;
        tnl_session_note_loss(channel);
        return TNL_OK;
    }
    return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
}

/* The ephemeral is ready: names the attempt, or hands over the hello. */
static tnl_status begin(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    const tnl_config *config = channel->config;
    if (exchange->refresh) {
        tnl_handshake_expect(channel->handshake, &channel->peer, channel->binding);
    } else if (channel->initiator) {
        uint8_t id[TNL_ID_SIZE] = {0};
        if (!config->random(config->random_context, id, sizeof id)) {
            return TNL_ERR_RANDOM;
        }
        tnl_declassify(id, sizeof id);
        exchange->id = tnl_load(id, sizeof id) + config->boot_counter;
    }
    channel->jitter = (channel->jitter ^ exchange->id) | 1;
    exchange->stage = TNL_EXCHANGE_WORKING;
    return channel->initiator
               ? TNL_OK
               : tnl_handshake_read(channel->handshake, exchange->message, exchange->size);
}

/* The payload of the peer's last message opens a session. */
static tnl_status accept_peer(tnl_channel *channel)
{
    const tnl_handshake *handshake = channel->handshake;
    if (channel->exchange.refresh) {
        return TNL_OK;
    }
    if (handshake->result_size < TNL_LIMITS_SIZE) {
        return TNL_ERR_PROTOCOL;
    }
    tnl_session_begin(channel, handshake->result, handshake->result_size);
    return TNL_OK;
}

/* Builds the payload at the end of the buffer, from where the handshake moves it into place. */
static tnl_status write_last_message(tnl_channel *channel, size_t capacity)
{
    const tnl_config *config = channel->config;
    tnl_outbox *outbox = &channel->outbox;
    const tnl_slot *early = tnl_window_slot(&outbox->window, 0);
    size_t early_size = 0;
    if (channel->sessions == 0 && outbox->count > 0 && early->size > 0 &&
        (size_t)channel->handshake->overhead + TNL_LIMITS_SIZE + early->size <= capacity) {
        early_size = early->size;
        outbox->due = 0;
    }
    size_t size = TNL_LIMITS_SIZE + early_size;
    uint8_t *payload = channel->exchange.message + capacity - size;
    uint32_t window = outbox->window.size;
    tnl_store(payload,
              (uint32_t)tnl_own_max_message(config) - 1 + ((window - 1) << TNL_LIMITS_WINDOW_SHIFT),
              TNL_LIMITS_SIZE);
    tnl_copy(payload + TNL_LIMITS_SIZE, early->bytes, early_size);
    return tnl_handshake_write(channel->handshake, channel->exchange.message, capacity, payload,
                               size);
}

static tnl_status write_message(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    unsigned messages = channel->config->suite->messages;
    size_t capacity = tnl_message_capacity(channel);
    if (channel->handshake->message != NULL) {
        exchange->index++;
    }
    if (exchange->refresh || exchange->index + 2U < messages) {
        return tnl_handshake_write(channel->handshake, exchange->message, capacity, NULL, 0);
    }
    tnl_status status = channel->initiator ? TNL_OK : accept_peer(channel);
    return status == TNL_OK ? write_last_message(channel, capacity) : status;
}

static tnl_status install_send_key(tnl_channel *channel)
{
    tnl_status status = channel->initiator ? accept_peer(channel) : TNL_OK;
    if (status == TNL_OK) {
        channel->config->suite->cipher->set_key(&channel->records.next_send,
                                                channel->handshake->keys->send);
        channel->exchange.stage = TNL_EXCHANGE_KEYING;
    }
    return status;
}

static void finish(tnl_channel *channel)
{
    const tnl_keys *keys = channel->handshake->keys;
    bool refresh = channel->exchange.refresh;
    channel->config->suite->cipher->set_key(&channel->records.next_receive, keys->receive);
    if (refresh) {
        channel->wanted = 0;
        channel->signals &= (uint8_t)~TNL_SIGNAL(TNL_KIND_ASK_REFRESH);
        tnl_session_change_keys(channel, channel->initiator);
    } else {
        tnl_copy(channel->binding, keys->binding, TNL_BINDING_SIZE);
        tnl_records_begin(&channel->records);
        channel->open = true;
        channel->sessions++;
        channel->error = TNL_OK;
    }
    if (channel->initiator) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
        return;
    }
    uint16_t size = (uint16_t)channel->handshake->message_size;
    tnl_exchange_enter(channel, TNL_EXCHANGE_FINISHED, refresh);
    channel->exchange.size = size;
    channel->exchange.due = true;
}

tnl_status tnl_exchange_serve(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    if (exchange->stage == TNL_EXCHANGE_STARTING) {
        return begin(channel);
    }
    if (exchange->stage == TNL_EXCHANGE_KEYING) {
        finish(channel);
        return TNL_OK;
    }
    if (channel->handshake->next == TNL_NEXT_WRITE) {
        return write_message(channel);
    }
    if (channel->handshake->next == TNL_NEXT_DONE) {
        return install_send_key(channel);
    }
    exchange->size = (uint16_t)channel->handshake->message_size;
    exchange->due = true;
    exchange->stage = TNL_EXCHANGE_WAITING;
    tnl_retry_stop(&exchange->timer);
    return TNL_OK;
}

bool tnl_exchange_awaits_application(const tnl_channel *channel)
{
    unsigned next = channel->handshake->next;
    return next >= TNL_NEXT_LOOKUP && next <= TNL_NEXT_STORAGE;
}
