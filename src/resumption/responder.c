/* A responder's session: after a wake it owes the reply, and after a full handshake a ticket. */
#include "resumption/responder.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/secret.h"
#include "channel/output.h"
#include "channel/session.h"
#include "symmetric/strobe_aead.h"

TNL_STATIC_ASSERT(responding_fits, sizeof(tnl_responding) <= TNL_PRIVATE_RESUMED);

/* A wake shows no round trip. A first record that comes sooner than this is taken for one. */
enum { LONGEST_GUESS_MS = 1000 };

const tnl_resumption_settings *tnl_responder_settings(const tnl_config *config)
{
    static const tnl_resumption_settings defaults = {.wakes = TNL_DEFAULT_WAKES};
    const void *settings = tnl_feature_find(config, &tnl_feature_resumption_responder)->settings;
    return settings != NULL ? settings : &defaults;
}

/* A stranger's key is in no list of candidates. A pass takes the exchange past its suite's end. */
static bool earns_ticket(const tnl_channel *channel)
{
    const tnl_handshake *handshake = channel->handshake;
    return !channel->exchange.wake && tnl_resumption_suits(handshake->config) &&
           channel->exchange.index < handshake->config->suite->messages &&
           handshake->peer != NULL && handshake->peer + 1 == handshake->candidates;
}

static bool offer(tnl_channel *channel, void *features)
{
    if (earns_ticket(channel)) {
        *(uint8_t *)features |= TNL_FEATURE_RESUMPTION;
    }
    return false;
}

static bool bind_peer(tnl_channel *channel, void *unused)
{
    (void)unused;
    return (channel->handshake->next != TNL_NEXT_DONE || earns_ticket(channel)) &&
           tnl_bind_handshake(tnl_binder_of(channel), channel);
}

/* The session's secret is hashed in, so a weak random source gives no ticket away. */
static void draw_grant(tnl_grant *grant, const tnl_handshake *handshake)
{
    const tnl_config *config = handshake->config;
    tnl_strobe_xoodoo strobe;
    uint8_t name[TNL_NAME_SIZE];
    /* If the source fails, that secret must do: the old ticket has to be voided all the same. */
    (void)config->random(config->random_context, grant->chain, sizeof grant->chain);
    tnl_strobe_xoodoo_init(&strobe, "tnl1 grant");
    tnl_strobe_absorb(&strobe.head, TNL_STROBE_KEY, handshake->keys->send, TNL_SECRET_SIZE);
    tnl_strobe_absorb(&strobe.head, TNL_STROBE_AD, grant->chain, sizeof grant->chain);
    tnl_strobe_squeeze(&strobe.head, TNL_STROBE_PRF, (uint8_t *)grant, sizeof *grant);
    tnl_wipe(&strobe, sizeof strobe);
    tnl_write_name(name, config->suite, config->public_key);
    tnl_store(grant->id, tnl_fold_name(name), TNL_FOLDED_NAME_SIZE);
    tnl_declassify(grant->id, sizeof grant->id);
}

static void begin_issuing(tnl_channel *channel, tnl_responding *self)
{
    draw_grant(&self->has.issued.grant, channel->handshake);
    tnl_ticket_begin(&self->has.issued, tnl_binder_of(channel), channel->max_message);
    tnl_resumption_move(&self->stage, TNL_UPON_HANDSHAKE);
    if (!tnl_responder_settings(channel->config)->on_demand) {
        tnl_resumption_move(&self->stage, TNL_UPON_DEMAND);
    }
}

static void begin_holding(tnl_channel *channel, tnl_responding *self)
{
    tnl_session *session = &channel->session;
    tnl_resumption_move(&self->stage, TNL_UPON_RESUMING);
    session->agreed = true;
    session->muted = true; /* the wake may have been held back, and its address forged */
    tnl_round_trip_add(&channel->round_trip, LONGEST_GUESS_MS, true);
    if (channel->inbox.window.stored == 0) {
        session->features_due |= TNL_FEATURE_RESUMPTION;
    }
}

static bool begin_session(tnl_channel *channel, void *unused)
{
    (void)unused;
    if (channel->exchange.wake) {
        begin_holding(channel, tnl_responding_of(channel));
    } else if (earns_ticket(channel)) {
        begin_issuing(channel, tnl_responding_of(channel));
    }
    return false;
}

static bool take_packet(tnl_channel *channel, void *status)
{
    if (!tnl_is_wake(channel->receiver.packet[0])) {
        return false;
    }
    *(tnl_status *)status = tnl_take_wake(channel);
    return true;
}

static bool take_ask(tnl_channel *channel, void *unused)
{
    (void)unused;
    tnl_responding *self = tnl_responding_of(channel);
    if ((channel->receiver.packet[0] & TNL_RECORD_KIND) != TNL_KIND_RESUMPTION) {
        return false;
    }
    self->asked = true;
    self->since = channel->now;
    tnl_resumption_move(&self->stage, TNL_UPON_DEMAND);
    if (self->stage != TNL_AT_ISSUING) {
        channel->session.features_due |= TNL_FEATURE_RESUMPTION;
    }
    return true;
}

/* The flags are fixed here for good: other flags would need another key stream. */
static void seal_reply(tnl_channel *channel, tnl_responding *self)
{
    const tnl_window *inbox = &channel->inbox.window;
    uint8_t *body = self->has.reply.bytes + TNL_FRESH_SIZE;
    *body |= (uint8_t)((inbox->stored != 0 ? TNL_REPLY_STORED : 0) |
                       (inbox->base != 0 ? TNL_REPLY_CONFIRMED : 0) |
                       (tnl_has_more_to_send(channel) ? TNL_REPLY_MORE : 0));
    tnl_strobe_crypt(&self->has.reply.sealer, true, body, TNL_REPLY_BODY_SIZE, NULL, 0);
    tnl_declassify(self->has.reply.bytes, TNL_REPLY_SIZE);
    tnl_wipe(&self->has.reply.sealer, sizeof self->has.reply.sealer);
    channel->session.signals &= (uint8_t)~TNL_SIGNAL(TNL_KIND_ACK);
}

static bool load_answer(tnl_channel *channel, void *unused)
{
    (void)unused;
    tnl_session *session = &channel->session;
    if (!session->open) {
        return false;
    }
    tnl_responding *self = tnl_responding_of(channel);
    /* No record can be opened before the reply, so whatever is due brings that first. */
    if (!(session->features_due & TNL_FEATURE_RESUMPTION) &&
        !(self->stage == TNL_AT_HOLDING && (session->signals | session->features_due) != 0)) {
        return false;
    }
    session->features_due &= (uint8_t)~TNL_FEATURE_RESUMPTION;
    self->since = channel->now;
    if (tnl_resumption_move(&self->stage, TNL_UPON_SEALING)) {
        seal_reply(channel, self);
    }
    uint8_t *packet = channel->sender.packet;
    if (self->stage == TNL_AT_REPLIED && !session->heard) {
        tnl_copy(packet + TNL_HEADER_SIZE, self->has.reply.bytes, TNL_REPLY_SIZE);
        tnl_channel_load_plain(channel, TNL_PACKET_WAKE_REPLY, channel->session_id,
                               TNL_HEADER_SIZE + TNL_REPLY_SIZE);
        return true;
    }
    size_t size = self->stage == TNL_AT_ISSUED ? sizeof(tnl_grant) : 0;
    tnl_copy(packet + TNL_RECORD_BODY, &self->has.issued.grant, size);
    if (!tnl_channel_seal(channel, TNL_KIND_RESUMPTION, size)) {
        tnl_wipe(packet + TNL_RECORD_BODY, size);
    }
    return true;
}

void tnl_forget_issued(tnl_responding *responding)
{
    if (tnl_resumption_move(&responding->stage, TNL_UPON_FORGETTING)) {
        tnl_wipe(&responding->has.issued, sizeof responding->has.issued);
    }
}

/* The first chain key opens every later wake, so it is kept no longer than it may be asked for. */
static void age_grant(const tnl_channel *channel, tnl_responding *self, uint32_t *sleep_ms)
{
    uint32_t left = tnl_timeout(channel->config);
    tnl_count_down(&left, tnl_elapsed(self->since, channel->now));
    if (left == 0) {
        tnl_forget_issued(self);
    } else if (left < *sleep_ms) {
        *sleep_ms = left;
    }
}

static bool watch_session(tnl_channel *channel, void *sleep_ms)
{
    tnl_session *session = &channel->session;
    if (!session->open) {
        return false;
    }
    tnl_responding *self = tnl_responding_of(channel);
    if (session->muted && !session->probing) {
        channel->session_timer.armed = false; /* nothing has been sent that could be lost */
    }
    if (session->heard && tnl_resumption_move(&self->stage, TNL_UPON_HEARING)) {
        uint32_t elapsed = tnl_elapsed(self->since, channel->now);
        if (elapsed < LONGEST_GUESS_MS) {
            tnl_round_trip_add(&channel->round_trip, elapsed, true);
        }
    }
    if (self->stage == TNL_AT_ISSUING && session->request == TNL_REQUEST_NONE) {
        session->request = TNL_REQUEST_ISSUE_RESUMPTION;
    }
    if (self->stage == TNL_AT_ISSUED && self->asked) {
        age_grant(channel, self, sleep_ms);
    }
    return false;
}

static bool suits_responder(const tnl_config *config, const void *settings)
{
    (void)settings;
    return !tnl_is_initiator(config) && !config->private_first_release;
}

const tnl_feature_kind tnl_feature_resumption_responder = {
    .sizes = {.session = TNL_PRIVATE_RESUMED, .workspace = TNL_PRIVATE_BINDER},
    .accepts = suits_responder,
    .hooks = {[TNL_HOOK_OFFER] = offer,
              [TNL_HOOK_SERVE] = bind_peer,
              [TNL_HOOK_OPENED] = begin_session,
              [TNL_HOOK_PACKET] = take_packet,
              [TNL_HOOK_RECORD] = take_ask,
              [TNL_HOOK_LOAD] = load_answer,
              [TNL_HOOK_POLL] = watch_session},
    .takes_wakes = true,
};
