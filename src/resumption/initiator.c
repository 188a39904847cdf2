/* The device's side: it wakes, falls back to a full handshake, and asks for a ticket after one. */
#include "base/bytes.h"
#include "channel/exchange.h"
#include "channel/output.h"
#include "channel/requests.h"
#include "channel/session.h"
#include "channel/stages.h"
#include "handshake/sliced.h"
#include "resumption/wake.h"

static tnl_step_function check_binding, step_chain, await_payload, write_wake, seal_wake,
    read_reply, open_reply;

/* clang-format off */
static const tnl_step waking_steps[] = {
    check_binding,
    step_chain,            /* the application stores the next ticket before any more runs */
    await_payload,
    tnl_waking_draw_nonce,
    write_wake,            /* id, counter, fresh bytes */
    seal_wake,
    tnl_await_read,
    read_reply,            /* fresh bytes */
    open_reply,
    tnl_await_authorization,
    tnl_waking_split,
};
/* clang-format on */

enum { DEFAULT_TRIES = 4, MOST_ASKS = 6 };

/* It lasts as long as the channel. */
typedef struct {
    uint8_t stage;
    uint8_t outcome; /* TNL_WAKE_... */
    uint8_t asks;
    bool could_offer; /* the responder's latest message had room for its features */
    tnl_binder binder;
    tnl_ticket granted; /* all zeros, except while it is with the application */
} sleeper;

TNL_STATIC_ASSERT(sleeper_fits, sizeof(sleeper) + sizeof(void *) <= TNL_RESUMPTION_INITIATOR_SIZE);

static sleeper *sleeper_of(const tnl_channel *channel)
{
    return tnl_feature_workspace(channel, &tnl_feature_resumption_initiator);
}

/* NULL if the channel lacks the feature. */
static const tnl_feature *feature_of(const tnl_channel *channel)
{
    return tnl_feature_find(channel->config, &tnl_feature_resumption_initiator);
}

/* The steps. */

static tnl_status check_binding(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    tnl_binder *binder = &sleeper_of(waking->channel)->binder;
    if (tnl_binder_work(binder, handshake)) {
        return TNL_AGAIN;
    }
    return tnl_equal(binder->binding, waking->ticket.binding, sizeof binder->binding)
               ? TNL_OK
               : TNL_ERR_RESUMPTION;
}

static tnl_status step_chain(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    tnl_ticket_step(&waking->ticket, &waking->transcript);
    tnl_resumption_move(&sleeper_of(waking->channel)->stage, TNL_UPON_STEP);
    handshake->next = TNL_NEXT_STORE_RESUMPTION;
    return TNL_OK;
}

static tnl_status await_payload(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    size_t agreed = (size_t)tnl_load(waking->ticket.max_message, sizeof waking->ticket.max_message);
    size_t own = tnl_own_max_message(handshake->config);
    waking->channel->max_message =
        (uint16_t)(agreed < own ? agreed : own); /* what the wake may carry */
    tnl_await_write(handshake, TNL_WAKE_PAYLOAD_AT + TNL_TAG_SIZE, true);
    return TNL_OK;
}

static tnl_status write_wake(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    tnl_channel *channel = waking->channel;
    uint8_t *message = handshake->message;
    channel->exchange.id = tnl_load(waking->nonce, TNL_ID_SIZE);
    channel->jitter = channel->exchange.id | 1;
    tnl_copy(message, waking->ticket.grant.id, TNL_RESUMPTION_ID_SIZE);
    tnl_store(message + TNL_WAKE_COUNTER_AT, tnl_ticket_counter(&waking->ticket) - 1,
              TNL_TICKET_COUNTER_SIZE);
    tnl_copy(message + TNL_WAKE_FRESH_AT, waking->nonce + TNL_ID_SIZE, TNL_FRESH_SIZE);
    tnl_strobe_absorb(&waking->transcript.head, TNL_STROBE_AD, waking->nonce, sizeof waking->nonce);
    handshake->position = TNL_WAKE_PAYLOAD_AT;
    return TNL_OK;
}

static tnl_status seal_wake(tnl_handshake *handshake)
{
    return tnl_sliced_seal_payload(handshake, &tnl_waking_of(handshake)->transcript.head);
}

static tnl_status read_reply(tnl_handshake *handshake)
{
    if (handshake->message_size <= TNL_FRESH_SIZE + TNL_TAG_SIZE) {
        return TNL_ERR_PROTOCOL;
    }
    tnl_waking_fork(tnl_waking_of(handshake), handshake->message);
    handshake->position = TNL_FRESH_SIZE;
    return TNL_OK;
}

static tnl_status open_reply(tnl_handshake *handshake)
{
    tnl_status status = tnl_sliced_open_payload(handshake, &tnl_waking_of(handshake)->fork.head);
    handshake->result += TNL_REPLY_FLAGS_SIZE; /* what follows is any responder's payload */
    handshake->result_size -= TNL_REPLY_FLAGS_SIZE;
    return status;
}

/* Falling back. False unless a wake was under way. */
static bool fall_back(tnl_channel *channel, unsigned outcome)
{
    sleeper *self = sleeper_of(channel);
    if (!tnl_resumption_move(&self->stage, TNL_UPON_FALLBACK)) {
        return false;
    }
    self->outcome = (uint8_t)outcome;
    tnl_exchange_abandon_early_data(channel);
    tnl_exchange_move(channel, TNL_ON_STOP);
    tnl_exchange_move(channel, TNL_ON_CALL);
    return true;
}

/* The hooks. */

static bool serve(tnl_channel *channel, void *unused)
{
    (void)unused;
    return tnl_bind_handshake(&sleeper_of(channel)->binder, channel);
}

static bool take_failure(tnl_channel *channel, void *argument)
{
    const tnl_status *error = argument;
    unsigned outcome = *error == TNL_ERR_RANDOM ? TNL_WAKE_UNSTORED : TNL_WAKE_REFUSED;
    /* Our own application would refuse a full handshake too, so that failure stands. */
    return fall_back(channel, *error == TNL_ERR_RESUMPTION ? TNL_WAKE_FOREIGN : outcome) &&
           *error != TNL_ERR_REFUSED;
}

static unsigned tries(const tnl_channel *channel)
{
    const tnl_resumption_settings *settings = feature_of(channel)->settings;
    return settings != NULL && settings->tries != 0 ? settings->tries : DEFAULT_TRIES;
}

static bool keep_time(tnl_channel *channel, void *unused)
{
    (void)unused;
    const sleeper *self = sleeper_of(channel);
    const tnl_retry *timer = &channel->exchange.timer;
    bool unanswered = tnl_exchange_is(channel, TNL_STAGE_WAITING) && timer->pause == 0 &&
                      timer->expiries + 1U >= tries(channel);
    if (timer->running && (timer->patience == 0 || unanswered)) {
        fall_back(channel, self->stage == TNL_AT_WAKING ? TNL_WAKE_SILENCE : TNL_WAKE_UNSTORED);
    }
    if (self->stage == TNL_AT_KEEPING && channel->session.request == TNL_REQUEST_NONE) {
        channel->session.request = TNL_REQUEST_STORE_RESUMPTION;
    }
    return false;
}

static void resume(tnl_channel *channel, sleeper *self)
{
    tnl_session *session = &channel->session;
    tnl_outbox *outbox = &channel->outbox;
    unsigned flags = channel->handshake->message[TNL_FRESH_SIZE];
    outbox->due = outbox->count; /* a message that the responder has left out goes as a record */
    tnl_outbox_acknowledge(outbox, (flags & TNL_REPLY_CONFIRMED) != 0, flags & TNL_REPLY_STORED);
    /* The responder sends no message until it has heard us. If none waits, the timer does that for
     * a device that is still awake. */
    session->probing = true;
    session->more = TNL_MORE_NONE;
    if (flags & TNL_REPLY_MORE) {
        session->more = TNL_MORE_WAITS;
        tnl_session_signal(session, TNL_KIND_PING);
    }
    self->outcome = TNL_WAKE_RESUMED;
    tnl_resumption_move(&self->stage, flags & TNL_REPLY_RENEW ? TNL_UPON_RENEWAL : TNL_UPON_REPLY);
}

static void withdraw_ticket(tnl_channel *channel, sleeper *self)
{
    tnl_wipe(&self->granted, sizeof self->granted);
    if (channel->session.request == TNL_REQUEST_STORE_RESUMPTION) {
        channel->session.request = TNL_REQUEST_NONE;
    }
}

/* A ticket that has failed, and that no other replaces, is erased: or each later wake would fail
 * too, and leave its message in doubt. By now that rests on a handshake, and not on a notice. */
static void stop_asking(tnl_channel *channel, sleeper *self)
{
    channel->session.features_due &= (uint8_t)~TNL_FEATURE_RESUMPTION;
    channel->session.features_await &= (uint8_t)~TNL_FEATURE_RESUMPTION;
    if (self->outcome == TNL_WAKE_REFUSED || self->outcome == TNL_WAKE_SILENCE) {
        tnl_resumption_move(&self->stage, TNL_UPON_NO_GRANT);
    }
}

static bool open_session(tnl_channel *channel, void *unused)
{
    sleeper *self = sleeper_of(channel);
    tnl_session *session = &channel->session;
    if (channel->exchange.wake) {
        resume(channel, self);
    } else {
        tnl_resumption_move(&self->stage, TNL_UPON_OFFER);
        withdraw_ticket(channel, self); /* this handshake has voided it */
        self->asks = 0;
        session->features_due |= TNL_FEATURE_RESUMPTION;
        session->features_await |= TNL_FEATURE_RESUMPTION;
        if (self->could_offer && !(session->offered & TNL_FEATURE_RESUMPTION)) {
            stop_asking(channel, self);
        }
    }
    return keep_time(channel, unused);
}

static bool take_answer(tnl_channel *channel, void *argument)
{
    tnl_exchange *exchange = &channel->exchange;
    const uint8_t *packet = channel->receiver.packet;
    const uint8_t *body = packet + TNL_HEADER_SIZE;
    size_t size = (size_t)channel->receiver.size - TNL_HEADER_SIZE;
    if (!tnl_exchange_is(channel, TNL_STAGE_WAITING) ||
        tnl_load(packet + 1, TNL_ID_SIZE) != exchange->id) {
        return false;
    }
    if (!exchange->wake) {
        /* A responder leaves its features out if they would make its message longer than ours. */
        if (packet[0] == TNL_PACKET_HANDSHAKE + exchange->index + 1U) {
            sleeper_of(channel)->could_offer = size < exchange->size;
        }
        return false;
    }
    if (packet[0] == TNL_PACKET_WAKE_REPLY && size <= exchange->size) {
        uint32_t steps = (uint16_t)(tnl_short_clock(channel) - exchange->hello_at);
        tnl_round_trip_add(&channel->round_trip, 2 * steps, true);
        *(tnl_status *)argument = tnl_exchange_take(channel, exchange->index + 1U, body, size);
        return true;
    }
    /* A busy responder is not helped by a full handshake, so the wake goes again. */
    return packet[0] == TNL_PACKET_NOTICE && body[0] == TNL_NOTICE_BUSY;
}

static bool take_grant(tnl_channel *channel, void *unused)
{
    sleeper *self = sleeper_of(channel);
    const uint8_t *record = channel->receiver.packet;
    bool granted = channel->receiver.size >= TNL_RECORD_OVERHEAD + sizeof(tnl_grant);
    if ((record[0] & TNL_RECORD_KIND) != TNL_KIND_RESUMPTION) {
        return false;
    }
    if (granted && tnl_resumption_move(&self->stage, TNL_UPON_GRANT)) {
        tnl_copy(&self->granted.grant, record + TNL_RECORD_BODY, sizeof(tnl_grant));
        tnl_ticket_begin(&self->granted, &self->binder, channel->max_message);
    }
    stop_asking(channel, self);
    tnl_wipe(channel->receiver.packet, channel->receiver.size);
    keep_time(channel, unused);
    return true;
}

static void load_wake(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    uint8_t *body = channel->sender.packet + TNL_HEADER_SIZE;
    size_t cookie_size = exchange->has_cookie ? TNL_COOKIE_SIZE : 0;
    exchange->due = false;
    exchange->hello_at = tnl_short_clock(channel);
    tnl_copy(body, exchange->cookie, cookie_size);
    tnl_copy(body + cookie_size, exchange->message, exchange->size);
    tnl_channel_load_plain(channel, exchange->has_cookie ? TNL_PACKET_COOKIE_WAKE : TNL_PACKET_WAKE,
                           exchange->id, TNL_HEADER_SIZE + cookie_size + exchange->size);
}

static bool load(tnl_channel *channel, void *unused)
{
    (void)unused;
    tnl_session *session = &channel->session;
    sleeper *self = sleeper_of(channel);
    if (channel->exchange.wake) { /* with no session, nothing else can be due */
        load_wake(channel);
        return true;
    }
    if (!(session->features_due & TNL_FEATURE_RESUMPTION)) {
        return false;
    }
    session->features_due &= (uint8_t)~TNL_FEATURE_RESUMPTION;
    if (++self->asks == MOST_ASKS) {
        stop_asking(channel, self);
    }
    tnl_channel_seal(channel, TNL_KIND_RESUMPTION, 0);
    return true;
}

static bool accepts(const tnl_config *config, const void *settings)
{
    (void)settings;
    return tnl_is_initiator(config) && config->peer_count == 1 && tnl_resumption_suits(config);
}

const tnl_feature_kind tnl_feature_resumption_initiator = {
    .sizes = {.workspace = TNL_RESUMPTION_INITIATOR_SIZE},
    .accepts = accepts,
    .hooks = {[TNL_HOOK_SERVE] = serve,
              [TNL_HOOK_FAILURE] = take_failure,
              [TNL_HOOK_OPENED] = open_session,
              [TNL_HOOK_PACKET] = take_answer,
              [TNL_HOOK_RECORD] = take_grant,
              [TNL_HOOK_LOAD] = load,
              [TNL_HOOK_POLL] = keep_time},
};

/* The application's calls. */

tnl_status tnl_channel_wake(tnl_channel *channel, const uint8_t resumption[TNL_RESUMPTION_SIZE])
{
    const tnl_feature *feature = feature_of(channel);
    tnl_status status = feature != NULL ? tnl_channel_start(channel) : TNL_ERR_STATE;
    if (status != TNL_OK || resumption == NULL || tnl_features_run(channel, TNL_HOOK_WAKE, NULL)) {
        return status;
    }
    sleeper *self = sleeper_of(channel);
    if (!tnl_resumption_is_intact(resumption)) {
        self->outcome =
            tnl_is_zero(resumption, TNL_RESUMPTION_SIZE) ? TNL_WAKE_NONE : TNL_WAKE_DAMAGED;
    } else if (tnl_ticket_counter((const tnl_ticket *)resumption) >=
               tnl_ticket_life(feature->settings)) {
        self->outcome = TNL_WAKE_REFUSED; /* or a thief could pose as the responder for ever */
    } else {
        self->outcome = TNL_WAKE_PENDING;
        tnl_resumption_move(&self->stage, TNL_UPON_WAKE);
        tnl_copy(&tnl_waking_begin(channel, waking_steps)->ticket, resumption, TNL_RESUMPTION_SIZE);
    }
    return TNL_OK;
}

const uint8_t *tnl_channel_resumption(const tnl_channel *channel)
{
    if (tnl_channel_request(channel) != TNL_REQUEST_STORE_RESUMPTION) {
        return NULL;
    }
    return (const uint8_t *)(channel->exchange.wake ? &tnl_waking_of(channel->handshake)->ticket
                                                    : &sleeper_of(channel)->granted);
}

tnl_status tnl_channel_resumption_stored(tnl_channel *channel, bool stored)
{
    if (tnl_channel_resumption(channel) == NULL) {
        return TNL_ERR_STATE;
    }
    sleeper *self = sleeper_of(channel);
    if (tnl_resumption_move(&self->stage, TNL_UPON_KEPT)) {
        withdraw_ticket(channel, self);
    } else if (stored) {
        tnl_resumption_move(&self->stage, TNL_UPON_STORED);
        channel->handshake->next = TNL_NEXT_WORK;
        tnl_retry_stop(&channel->exchange.timer);
    } else {
        fall_back(channel, TNL_WAKE_UNSTORED);
    }
    return TNL_OK;
}

int tnl_channel_wake_outcome(const tnl_channel *channel)
{
    return feature_of(channel) != NULL ? sleeper_of(channel)->outcome : TNL_WAKE_NONE;
}
