#include "channel/exchange.h"

#include "base/bytes.h"
#include "base/inlining.h"
#include "base/secret.h"
#include "channel/features.h"
#include "channel/output.h"
#include "channel/renew.h"
#include "channel/session.h"
#include "channel/stages.h"

/* Attempts that an initiator makes before it reports the failure. */
enum { MAX_ATTEMPTS = 3 };

/* Failing. */

void tnl_exchange_abandon_early_data(tnl_channel *channel)
{
    if (!channel->session.open && channel->outbox.due == 0) {
        tnl_outbox_break(&channel->outbox);
    }
}

/* An initiator is left with its session, if that may still be alive. */
static void stop_calling(tnl_channel *channel)
{
    if (channel->session.open && !channel->session.silent) {
        tnl_exchange_move(channel, TNL_ON_STOP);
    } else {
        tnl_channel_fail(channel, channel->error);
    }
}

static void fail_call(tnl_channel *channel, bool may_retry)
{
    tnl_exchange *exchange = &channel->exchange;
    tnl_exchange_abandon_early_data(channel);
    if (may_retry && !channel->config->suite->single_attempt &&
        ++exchange->failures < MAX_ATTEMPTS) {
        /* Our suite or the key that we expect may not be the responder's default. */
        if (channel->error != TNL_ERR_BUSY && channel->error != TNL_ERR_RANDOM) {
            exchange->named = true;
        }
        tnl_exchange_move(channel, TNL_ON_SETBACK);
        exchange->timer.expiries = exchange->failures - 1;
        return;
    }
    /* Something answers and turns us down, so the session has to show that it is alive. */
    channel->session.probing = true;
    stop_calling(channel);
}

/* Until the ephemeral meets a peer, only our own keys or random source can be at fault. The source
 * may recover; the keys will not. */
static void fail_alone(tnl_channel *channel, tnl_status error)
{
    bool passing =
        error == TNL_ERR_RANDOM && !(channel->initiator && channel->config->suite->single_attempt);
    if (!passing && !channel->session.open) {
        tnl_channel_fail(channel, error);
    } else if (!tnl_exchange_is(channel, TNL_STAGE_STARTING)) {
        tnl_exchange_renew_handshake(channel); /* it was only precomputing */
        channel->exchange.lacks_random = true;
    } else if (channel->initiator && !channel->exchange.refresh) {
        fail_call(channel, passing);
    } else {
        tnl_renewal_forget(&channel->session, TNL_KIND_ASK_REFRESH);
        tnl_exchange_move(channel, TNL_ON_STOP); /* a peer's resend starts it afresh */
    }
}

void tnl_exchange_fail(tnl_channel *channel, tnl_status error)
{
    tnl_exchange *exchange = &channel->exchange;
    if (tnl_features_run(channel, TNL_HOOK_FAILURE, &error)) {
        return;
    }
    channel->counts[TNL_COUNT_FAILED]++;
    channel->error = (int8_t)error;
    if (!tnl_exchange_is(channel, TNL_STAGES_EXPOSED)) {
        fail_alone(channel, error);
    } else if (exchange->refresh) {
        tnl_session_lose(channel, error);
    } else if (channel->initiator) {
        /* Our application, or the peer about our pass, would only say the same again. */
        fail_call(channel, error != TNL_ERR_REFUSED && error > TNL_ERR_PASS_MISSING);
    } else {
        tnl_exchange_move(channel, TNL_ON_REFUSAL);
        exchange->refusal = (uint8_t)tnl_refusal_reason(error);
        tnl_channel_notify(channel, exchange->id, exchange->refusal);
    }
}

void tnl_exchange_expire(tnl_channel *channel)
{
    const tnl_exchange *exchange = &channel->exchange;
    channel->counts[TNL_COUNT_FAILED]++;
    /* A name that draws nothing says less than the failure that led to it. */
    if (!(exchange->named && exchange->failures > 0 && exchange->index == 0)) {
        channel->error = channel->session.tampered ? TNL_ERR_AUTH : TNL_ERR_TIMEOUT;
    }
    if (exchange->refresh) {
        tnl_session_lose(channel, channel->error);
    } else if (channel->initiator) {
        stop_calling(channel);
    } else {
        tnl_exchange_move(channel, TNL_ON_STOP);
    }
}

/* Messages from the peer. */

TNL_ONE_COPY static void latch(tnl_exchange *exchange, const uint8_t *message, size_t size)
{
    tnl_copy(exchange->message, message, size);
    exchange->size = (uint16_t)size;
    exchange->request_size = (uint16_t)size;
}

bool tnl_exchange_answer(tnl_channel *channel, const tnl_hello *hello)
{
    if (channel->borrow_workspace != NULL && !channel->borrow_workspace(channel, hello)) {
        return false;
    }
    latch(&channel->exchange, hello->message, hello->size); /* first: it may lie in the workspace */
    tnl_exchange_move(channel, TNL_ON_HELLO);
    channel->exchange.refresh = hello->refresh;
    return true;
}

tnl_status tnl_exchange_take(tnl_channel *channel, unsigned index, const uint8_t *message,
                             size_t size)
{
    tnl_exchange *exchange = &channel->exchange;
    bool awaited = index == exchange->index + 1U && tnl_exchange_move(channel, TNL_ON_ANSWER);
    /* A first guess at the round trip. A reply may answer any copy of the hello, but on a link so
     * slow that there were several, the last reply answers the last. */
    if (!channel->session.open && index == (channel->initiator ? 1U : 2U) &&
        (channel->initiator || awaited)) {
        uint32_t steps = (uint16_t)(tnl_short_clock(channel) - exchange->hello_at);
        tnl_round_trip_add(&channel->round_trip, 2 * steps, true);
        exchange->timer.armed = false;
    }
    if (awaited) {
        latch(exchange, message, size);
        exchange->index = (uint8_t)index;
        return tnl_handshake_read(channel->handshake, exchange->message, size);
    }
    /* The size must match, or a short forgery would draw a long reply. */
    if (!channel->initiator && tnl_exchange_is(channel, TNL_STAGE_WAITING | TNL_STAGE_FINISHED) &&
        index + 1 == exchange->index && size == exchange->request_size) {
        exchange->due = true;
        if (exchange->refresh) { /* only then is the repeat known to be the peer's */
            tnl_note_loss(&channel->session.repeats);
        }
        return TNL_OK;
    }
    return tnl_drop(TNL_COUNT_UNEXPECTED);
}

void tnl_exchange_resend(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    /* A responder of the first release drops a named hello in silence. */
    if (exchange->index == 0 && exchange->resent && !exchange->refresh) {
        exchange->named = channel->config->named;
    }
    exchange->resent = true;
    exchange->due = true;
    tnl_note_loss(exchange->refresh ? &channel->session.repeats : &exchange->repeats);
}

/* Our messages. */

/* The ephemeral is ready: gives the attempt its id, or hands over the hello. */
static tnl_status begin(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    const tnl_config *config = channel->config;
    if (exchange->refresh) {
        tnl_handshake_expect(channel->handshake, &channel->peer, channel->keys->binding);
    } else if (channel->initiator) {
        uint8_t id[TNL_ID_SIZE] = {0};
        if (!config->random(config->random_context, id, sizeof id)) {
            return TNL_ERR_RANDOM;
        }
        tnl_declassify(id, sizeof id);
        exchange->id = tnl_load(id, sizeof id) + config->boot_counter;
    }
    channel->jitter = (channel->jitter ^ exchange->id) | 1;
    tnl_exchange_move(channel, TNL_ON_EPHEMERAL);
    return channel->initiator
               ? TNL_OK
               : tnl_handshake_read(channel->handshake, exchange->message, exchange->size);
}

/* The first queued message rides along if the responder is sure to have room for it. One that had
 * none would drop the whole packet, and could not say so in a way that we might trust. */
static bool goes_early(const tnl_channel *channel, size_t size)
{
    const tnl_config *config = channel->config;
    size_t message_size = (size_t)channel->handshake->overhead + TNL_LIMITS_SIZE + size;
    size_t known = channel->exchange.wake ? channel->max_message : config->peer_max_message;
    size_t room = tnl_largest_packet(config->suite, known) - TNL_HEADER_SIZE;
    return size > 0 && message_size <= room && message_size <= channel->exchange.capacity;
}

/* Builds the payload at the end of the buffer, from where the handshake moves it into place. */
static tnl_status write_last_message(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    tnl_outbox *outbox = &channel->outbox;
    uint8_t *end = exchange->message + exchange->capacity;
    uint8_t *payload = end;
    if (!channel->initiator) {
        /* An offer must not make the reply longer than the message that draws it. */
        if (!channel->config->private_first_release &&
            channel->handshake->overhead + TNL_LIMITS_SIZE < exchange->request_size) {
            *--payload = TNL_FEATURE_RECOVERY;
            tnl_features_run(channel, TNL_HOOK_OFFER, payload);
            channel->session.offered = *payload;
        }
    } else if (channel->sessions == 0 && outbox->count > 0) {
        const tnl_slot *first = tnl_window_slot(&outbox->window, 0);
        if (goes_early(channel, first->size)) {
            outbox->due = 0;
            payload -= first->size;
            tnl_copy(payload, first->bytes, first->size);
        }
    }
    uint32_t limits = (uint32_t)tnl_own_max_message(channel->config) - 1 +
                      ((uint32_t)(outbox->window.size - 1) << TNL_LIMITS_WINDOW_SHIFT);
    payload -= TNL_LIMITS_SIZE;
    tnl_store(payload, limits, TNL_LIMITS_SIZE);
    return tnl_handshake_write(channel->handshake, exchange->message, exchange->capacity, payload,
                               (size_t)(end - payload));
}

static tnl_status admit(tnl_channel *channel, bool takes_early_data)
{
    return tnl_session_begin(channel, takes_early_data) ? write_last_message(channel)
                                                        : TNL_ERR_PROTOCOL;
}

tnl_status tnl_exchange_admit(tnl_channel *channel, bool takes_early_data)
{
    tnl_exchange_move(channel, TNL_ON_ADMISSION);
    return admit(channel, takes_early_data);
}

static tnl_status write_message(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    tnl_handshake *handshake = channel->handshake;
    if (handshake->message != NULL) {
        exchange->index++;
    }
    if (exchange->refresh || exchange->index + 2U < handshake->config->suite->messages) {
        return tnl_handshake_write(handshake, exchange->message, exchange->capacity, NULL, 0);
    }
    if (channel->initiator) {
        return write_last_message(channel);
    }
    if (channel->borrow_workspace == NULL) {
        return admit(channel, true);
    }
    tnl_exchange_move(channel, TNL_ON_PROOF);
    return TNL_OK;
}

/* The keys, a unit of work each. */

static tnl_status install_send_key(tnl_channel *channel)
{
    if (channel->initiator && !channel->exchange.refresh && !tnl_session_begin(channel, true)) {
        return TNL_ERR_PROTOCOL;
    }
    channel->config->suite->cipher->set_key(&channel->keys->records.next_send,
                                            channel->handshake->keys->send);
    tnl_exchange_move(channel, TNL_ON_KEYS);
    return TNL_OK;
}

static void finish(tnl_channel *channel)
{
    const tnl_keys *keys = channel->handshake->keys;
    channel->config->suite->cipher->set_key(&channel->keys->records.next_receive, keys->receive);
    if (channel->exchange.refresh) {
        tnl_renewal_refreshed(channel);
    } else {
        tnl_copy(channel->keys->binding, keys->binding, TNL_BINDING_SIZE);
        tnl_records_begin(&channel->keys->records);
        channel->session.open = true;
        channel->sessions++;
        channel->error = TNL_OK;
        channel->exchange.repeats = 0;
        tnl_features_run(channel, TNL_HOOK_OPENED, NULL);
    }
    channel->exchange.size = (uint16_t)channel->handshake->message_size;
    bool keeps_reply = !(channel->initiator | channel->exchange.wake);
    tnl_exchange_move(channel, keeps_reply ? TNL_ON_OPENING : TNL_ON_STOP);
}

tnl_status tnl_exchange_serve(tnl_channel *channel)
{
    tnl_status status = TNL_OK;
    if (tnl_features_run(channel, TNL_HOOK_SERVE, &status)) {
        return status;
    }
    if (tnl_exchange_is(channel, TNL_STAGE_STARTING)) {
        return begin(channel);
    }
    if (tnl_exchange_is(channel, TNL_STAGE_KEYING)) {
        finish(channel);
        return TNL_OK;
    }
    if (channel->handshake->next == TNL_NEXT_WRITE) {
        return write_message(channel);
    }
    if (channel->handshake->next == TNL_NEXT_DONE) {
        return install_send_key(channel);
    }
    channel->exchange.size = (uint16_t)channel->handshake->message_size;
    tnl_exchange_move(channel, TNL_ON_WRITTEN);
    return TNL_OK;
}
