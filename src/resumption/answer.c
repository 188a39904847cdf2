/* A responder takes a wake. Until its tag is right, nothing changes outside the exchange. */
#include "base/bytes.h"
#include "channel/exchange.h"
#include "channel/input.h"
#include "channel/output.h"
#include "channel/requests.h"
#include "channel/stages.h"
#include "handshake/search.h"
#include "handshake/sliced.h"
#include "resumption/responder.h"

static tnl_step_function find_ticket, check_ticket, find_peer, catch_up, open_wake, advance_store,
    await_session, prepare_reply, split_as_responder;

/* clang-format off */
static const tnl_step answering_steps[] = {
    find_ticket,             /* the application does */
    check_ticket,            /* its id and counter; then a lookup */
    find_peer,               /* the candidate to whom it is bound */
    catch_up,                /* the chain, over any wakes that were lost */
    open_wake,
    tnl_await_authorization,
    advance_store,           /* the application makes the counter durable */
    await_session,           /* only now can the message be delivered */
    tnl_waking_draw_nonce,
    prepare_reply,           /* all but its flags and its tag */
    split_as_responder,
};
/* clang-format on */

/* Each lost wake costs a step of the chain, which anyone who knows the id can make us take. */
enum { MOST_LOST_WAKES = 255 };

static uint32_t wake_counter(const tnl_handshake *handshake)
{
    return tnl_load(handshake->message + TNL_WAKE_COUNTER_AT, TNL_TICKET_COUNTER_SIZE);
}

static tnl_status find_ticket(tnl_handshake *handshake)
{
    tnl_resumption_move(&tnl_waking_of(handshake)->stage, TNL_UPON_CALL);
    handshake->next = TNL_NEXT_FIND_RESUMPTION;
    return TNL_OK;
}

static tnl_status check_ticket(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    const tnl_ticket *ticket = &waking->ticket;
    uint32_t life = tnl_ticket_life(tnl_responder_settings(handshake->config));
    uint32_t counter = wake_counter(handshake);
    if (!tnl_resumption_is_intact((const uint8_t *)ticket) ||
        !tnl_equal(ticket->grant.id, handshake->message, TNL_RESUMPTION_ID_SIZE) ||
        counter - tnl_ticket_counter(ticket) > MOST_LOST_WAKES || /* wraps if it is spent */
        counter >= life) {
        return TNL_ERR_RESUMPTION;
    }
    if (counter + 1 >= life - life / 8) {
        waking->renew = true;
    }
    handshake->peer = NULL;
    return tnl_await_lookup(handshake, waking->peer_id);
}

static tnl_status find_peer(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    tnl_binder *binder = tnl_binder_of(waking->channel);
    if (handshake->phase == 0) {
        tnl_binder_start(binder);
        tnl_status status = tnl_search_candidates(handshake, waking->peer_id, TNL_PEER_ID_SIZE);
        if (status == TNL_ERR_UNKNOWN_PEER && handshake->peer != NULL) {
            return TNL_ERR_RESUMPTION; /* there was a match, and the ticket is bound otherwise */
        }
        return status == TNL_OK ? TNL_NEXT_PHASE : status;
    }
    if (tnl_binder_work(binder, handshake)) {
        return TNL_AGAIN;
    }
    if (tnl_equal(binder->binding, waking->ticket.binding, sizeof binder->binding)) {
        return TNL_OK;
    }
    handshake->phase = 0; /* another candidate may have the same id */
    return TNL_AGAIN;
}

static tnl_status catch_up(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    if (tnl_ticket_counter(&waking->ticket) <= wake_counter(handshake)) {
        tnl_ticket_step(&waking->ticket, &waking->transcript);
        return TNL_AGAIN;
    }
    tnl_store(waking->nonce, waking->channel->exchange.id, TNL_ID_SIZE);
    tnl_copy(waking->nonce + TNL_ID_SIZE, handshake->message + TNL_WAKE_FRESH_AT, TNL_FRESH_SIZE);
    tnl_strobe_absorb(&waking->transcript.head, TNL_STROBE_AD, waking->nonce, sizeof waking->nonce);
    handshake->position = TNL_WAKE_PAYLOAD_AT;
    return TNL_OK;
}

static tnl_status open_wake(tnl_handshake *handshake)
{
    return tnl_sliced_open_payload(handshake, &tnl_waking_of(handshake)->transcript.head);
}

static tnl_status advance_store(tnl_handshake *handshake)
{
    tnl_resumption_move(&tnl_waking_of(handshake)->stage, TNL_UPON_VERIFIED);
    handshake->next = TNL_NEXT_ADVANCE_RESUMPTION;
    return TNL_OK;
}

static tnl_status await_session(tnl_handshake *handshake)
{
    if (tnl_waking_of(handshake)->stage != TNL_AT_TAKEN) {
        return TNL_ERR_RESUMPTION;
    }
    tnl_await_write(handshake, TNL_FRESH_SIZE + TNL_REPLY_FLAGS_SIZE + TNL_TAG_SIZE, true);
    return TNL_OK;
}

/* Any wake is longer than a reply, so the payload is always the limits and the features. */
static tnl_status prepare_reply(tnl_handshake *handshake)
{
    tnl_waking *waking = tnl_waking_of(handshake);
    tnl_responding *responding = tnl_responding_of(waking->channel);
    uint8_t *reply = responding->has.reply.bytes;
    uint8_t *flags = reply + TNL_FRESH_SIZE;
    tnl_waking_fork(waking, waking->nonce);
    tnl_copy(&responding->has.reply.sealer, &waking->fork, sizeof waking->fork);
    tnl_copy(responding->has.reply.wake_digest, waking->digest, sizeof waking->digest);
    tnl_copy(reply, waking->nonce, TNL_FRESH_SIZE);
    *flags = waking->renew ? TNL_REPLY_RENEW : 0;
    tnl_copy(flags + TNL_REPLY_FLAGS_SIZE, handshake->payload, TNL_LIMITS_SIZE + TNL_FEATURES_SIZE);
    return TNL_OK;
}

static tnl_status split_as_responder(tnl_handshake *handshake)
{
    tnl_keys *keys = &tnl_waking_of(handshake)->keys;
    tnl_status status = tnl_waking_split(handshake);
    for (unsigned i = 0; i < TNL_SECRET_SIZE; i++) {
        uint8_t initiators = keys->send[i];
        keys->send[i] = keys->receive[i];
        keys->receive[i] = initiators;
    }
    return status;
}

/* The wake is decrypted where it lies, so a repeat is known by this. */
static void digest_wake(uint8_t digest[TNL_WAKE_DIGEST_SIZE], const tnl_hello *wake)
{
    tnl_strobe_xoodoo strobe;
    tnl_strobe_xoodoo_init(&strobe, "tnl1 repeat");
    tnl_strobe_absorb(&strobe.head, TNL_STROBE_AD, wake->message, wake->size);
    tnl_strobe_squeeze(&strobe.head, TNL_STROBE_PRF, digest, TNL_WAKE_DIGEST_SIZE);
}

static tnl_status refuse_wake(tnl_channel *channel, uint32_t id, unsigned reason)
{
    tnl_channel_notify(channel, id, reason);
    return tnl_drop(TNL_COUNT_UNEXPECTED);
}

/* A wake with the id of the open session. */
static tnl_status take_repeat(tnl_channel *channel, const tnl_hello *wake)
{
    const tnl_responding *responding = tnl_responding_of(channel);
    if (channel->session.resumed && channel->session.heard) {
        return tnl_drop(TNL_COUNT_UNEXPECTED); /* the reply has arrived */
    }
    uint8_t digest[TNL_WAKE_DIGEST_SIZE];
    digest_wake(digest, wake);
    if (!channel->session.resumed ||
        !tnl_equal(digest, responding->has.reply.wake_digest, sizeof digest)) {
        return refuse_wake(channel, channel->session_id, TNL_NOTICE_REFUSED);
    }
    channel->session.features_due |= TNL_FEATURE_RESUMPTION;
    return TNL_OK;
}

tnl_status tnl_take_wake(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    const uint8_t *packet = channel->receiver.packet;
    size_t skipped = TNL_HEADER_SIZE + (packet[0] == TNL_PACKET_COOKIE_WAKE ? TNL_COOKIE_SIZE : 0U);
    size_t size = channel->receiver.size;
    uint32_t id = tnl_load(packet + 1, TNL_ID_SIZE);
    if (size < skipped + TNL_WAKE_PAYLOAD_AT + TNL_LIMITS_SIZE + TNL_TAG_SIZE ||
        size - skipped > exchange->capacity) {
        return tnl_drop(TNL_COUNT_MALFORMED);
    }
    tnl_hello wake = {packet + skipped, size - skipped, NULL, false, true};
    if (channel->session.open && id == channel->session_id) {
        return take_repeat(channel, &wake);
    }
    if (tnl_names_attempt(channel, id)) {
        return tnl_exchange_is(channel, TNL_STAGE_REFUSED)
                   ? refuse_wake(channel, id, exchange->refusal)
                   : tnl_drop(TNL_COUNT_UNEXPECTED);
    }
    tnl_status status = tnl_channel_take_hello(channel, id, &wake);
    if (status != TNL_OK) {
        return status;
    }
    if (!tnl_resumption_suits(channel->handshake->config)) {
        tnl_exchange_move(channel, TNL_ON_EPHEMERAL);
        tnl_exchange_fail(channel, TNL_ERR_RESUMPTION);
        return TNL_OK;
    }
    tnl_waking *waking = tnl_waking_begin(channel, answering_steps);
    wake.message = exchange->message; /* the packet may have lain in the workspace */
    digest_wake(waking->digest, &wake);
    tnl_await_read(&waking->driver);
    return tnl_handshake_read(&waking->driver, exchange->message, exchange->size);
}
