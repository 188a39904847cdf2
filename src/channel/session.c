/* A session: its beginning and end, the records that arrive in it, and its changes of key. */
#include "base/bytes.h"
#include "channel/channel.h"

enum { MAX_REPEATS = 2, ACK_HEAD_SIZE = 4, ACK_BITMAP_MAX = TNL_MAX_WINDOW / 8 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void remember_peer(tnl_channel *channel, const tnl_peer *peer)
{
    const tnl_config *config = channel->config;
    if (peer == NULL || peer == &channel->peer) {
        return;
    }
    uint8_t *key = tnl_kept_peer_key(channel);
    tnl_copy(key, peer->public_key, config->suite->key_size);
    channel->peer.public_key = key;
    if (!config->lookup) { /* an offered peer need not outlast its handshake */
        channel->peer.prepared = peer->prepared;
        channel->peer.table = peer->table;
    }
}

void tnl_session_begin(tnl_channel *channel, const uint8_t *payload, size_t size)
{
    const tnl_config *config = channel->config;
    if (channel->open) {
        tnl_session_end(channel);
    }
    channel->id = channel->exchange.id;
    channel->closed = false;
    channel->end_read = false;
    channel->has_unconfirmed = false;
    channel->until_keepalive = config->keepalive_ms;
    remember_peer(channel, channel->handshake->peer);

    tnl_outbox *outbox = &channel->outbox;
    size_t limits = (size_t)tnl_load(payload, TNL_LIMITS_SIZE);
    size_t max_message =
        smaller(limits % (1U << TNL_LIMITS_WINDOW_SHIFT) + 1, tnl_own_max_message(config));
    channel->max_message = (uint16_t)max_message;
    outbox->limit = (uint8_t)smaller((limits >> TNL_LIMITS_WINDOW_SHIFT) + 1, outbox->window.size);
    if (outbox->count > 0 && tnl_window_slot(&outbox->window, 0)->size > max_message) {
        tnl_outbox_break(outbox); /* it was queued before the peer's limit was known */
    }
    size -= TNL_LIMITS_SIZE;
    if (!channel->initiator && config->early_data && size > 0 && size <= max_message) {
        tnl_inbox_store(&channel->inbox, 0, payload + TNL_LIMITS_SIZE, size);
    }
}

void tnl_session_end(tnl_channel *channel)
{
    tnl_wipe(&channel->records, sizeof channel->records);
    tnl_wipe(channel->binding, sizeof channel->binding);
    tnl_outbox_break(&channel->outbox);
    tnl_inbox_break(&channel->inbox);
    tnl_retry_stop(&channel->timer);
    if (channel->exchange.refresh) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    }
    channel->open = false;
    channel->heard = false;
    channel->probing = false;
    channel->silent = false;
    channel->tampered = false;
    channel->closing = channel->closing && channel->initiator;
    channel->has_unconfirmed = false;
    channel->signals = 0;
    channel->wanted = 0;
    channel->rekey = TNL_REKEY_NONE;
}

void tnl_session_lose(tnl_channel *channel, tnl_status error)
{
    channel->closed = tnl_is_winding_down(channel);
    tnl_session_end(channel);
    if (channel->closed) {
        return;
    }
    channel->error = (int8_t)error;
    unsigned stage = channel->exchange.stage;
    if (channel->initiator && stage == TNL_EXCHANGE_IDLE) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_PAUSED, false);
    } else if (stage == TNL_EXCHANGE_FINISHED) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    }
}

void tnl_session_want(tnl_channel *channel, unsigned kind)
{
    if (!channel->initiator && !(channel->wanted & TNL_SIGNAL(kind))) {
        channel->signals |= TNL_SIGNAL(kind);
    }
    channel->wanted |= TNL_SIGNAL(kind);
}

/* Under our next sending key, a request for a rekey would be taken for a new one. */
static void forget_rekey(tnl_channel *channel)
{
    channel->wanted &= (uint8_t)~TNL_SIGNAL(TNL_KIND_REKEY);
    channel->signals &= (uint8_t)~TNL_SIGNAL(TNL_KIND_REKEY);
}

void tnl_session_change_keys(tnl_channel *channel, bool lead)
{
    channel->records.changing = true;
    if (lead) {
        tnl_records_switch_send(&channel->records);
        forget_rekey(channel);
        channel->signals |= TNL_SIGNAL(TNL_KIND_ACK);
    }
}

void tnl_session_rekey_step(tnl_channel *channel)
{
    const tnl_cipher *cipher = channel->config->suite->cipher;
    tnl_records *records = &channel->records;
    bool sending = channel->rekey == TNL_REKEY_SEND;
    uint8_t secret[TNL_SECRET_SIZE];
    cipher->next_secret(secret, sending ? &records->send : &records->receive);
    cipher->set_key(sending ? &records->next_send : &records->next_receive, secret);
    tnl_wipe(secret, sizeof secret);
    channel->rekey = sending ? TNL_REKEY_RECEIVE : TNL_REKEY_NONE;
    if (!sending) {
        channel->signals |= TNL_SIGNAL(TNL_KIND_REKEY); /* a responder drops it as it leads */
        tnl_session_change_keys(channel, !channel->initiator);
    }
}

void tnl_session_note_loss(tnl_channel *channel)
{
    if (channel->repeats < MAX_REPEATS) {
        channel->repeats++;
    }
}

static tnl_status take_unconfirmed(tnl_channel *channel, const uint8_t *body, size_t size)
{
    if (size > channel->max_message) {
        return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
    }
    if (channel->has_unconfirmed || channel->end_read) {
        return tnl_channel_drop(channel, TNL_COUNT_NO_ROOM);
    }
    tnl_copy(channel->unconfirmed->bytes, body, size);
    channel->unconfirmed->size = (uint16_t)size;
    channel->has_unconfirmed = true;
    return TNL_OK;
}

static tnl_status take_confirmed(tnl_channel *channel, bool end, const uint8_t *body, size_t size)
{
    size -= TNL_SEQUENCE_SIZE; /* wraps if there is none */
    if (size > channel->max_message) {
        return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
    }
    if (tnl_inbox_store(&channel->inbox, (uint16_t)tnl_load(body, TNL_SEQUENCE_SIZE),
                        body + TNL_SEQUENCE_SIZE, end ? TNL_SLOT_END : size)) {
        channel->repeats = 0;
    } else {
        tnl_session_note_loss(channel);
    }
    channel->signals |= TNL_SIGNAL(TNL_KIND_ACK);
    return TNL_OK;
}

static tnl_status take_acknowledgement(tnl_channel *channel, const uint8_t *body, size_t size)
{
    size -= ACK_HEAD_SIZE;
    if (size - 1 >= ACK_BITMAP_MAX) {
        return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
    }
    uint32_t head = tnl_load(body, ACK_HEAD_SIZE);
    if (tnl_outbox_acknowledge(&channel->outbox, (uint16_t)head, (uint16_t)(head >> 16),
                               tnl_load(body + ACK_HEAD_SIZE, size))) {
        channel->repeats = 0;
        /* A steady flow of messages must not put off the resend of a request for new keys. */
        if (channel->wanted == 0) {
            tnl_retry_stop(&channel->timer);
        }
    }
    return TNL_OK;
}

static tnl_status take_refresh(tnl_channel *channel, const uint8_t *body, size_t size)
{
    if (size == 0) {
        return tnl_channel_drop(channel, TNL_COUNT_MALFORMED);
    }
    if (channel->exchange.refresh) {
        return tnl_exchange_take(channel, body[0], body + 1, size - 1);
    }
    if (channel->initiator || body[0] != 0 || tnl_is_renewing(channel)) {
        return tnl_channel_drop(channel, TNL_COUNT_UNEXPECTED);
    }
    tnl_exchange_answer(channel, body + 1, size - 1, true);
    return TNL_OK;
}

static void take_request(tnl_channel *channel, unsigned kind)
{
    if (tnl_is_renewing(channel)) {
        channel->signals |= TNL_SIGNAL(TNL_KIND_ACK);
    } else if (channel->initiator) {
        tnl_session_want(channel, kind);
    } else if (kind == TNL_KIND_REKEY) {
        channel->rekey = TNL_REKEY_SEND;
    }
}

/* The peer is alive, and holds this session. */
static void note_life(tnl_channel *channel, bool next_keys)
{
    tnl_exchange *exchange = &channel->exchange;
    channel->heard = true;
    channel->probing = false;
    channel->silent = false;
    channel->tampered = false;
    channel->until_keepalive = channel->config->keepalive_ms;
    channel->timer.patience = tnl_timeout(channel->config);

    bool needless;
    if (channel->initiator) {
        /* Once our last message may be out, the responder may have left this session. */
        needless = !exchange->refresh && exchange->stage != TNL_EXCHANGE_IDLE &&
                   exchange->index + 2U < channel->config->suite->messages;
    } else {
        needless = exchange->stage == TNL_EXCHANGE_FINISHED && (next_keys || !exchange->refresh);
    }
    if (needless) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_IDLE, false);
    }
}

static tnl_status take_body(tnl_channel *channel, unsigned kind, const uint8_t *body, size_t size)
{
    switch (kind) {
    case TNL_KIND_UNCONFIRMED:
        return take_unconfirmed(channel, body, size);
    case TNL_KIND_CONFIRMED:
    case TNL_KIND_END:
        return take_confirmed(channel, kind == TNL_KIND_END, body, size);
    case TNL_KIND_ACK:
        return take_acknowledgement(channel, body, size);
    case TNL_KIND_PING:
        channel->signals |= TNL_SIGNAL(TNL_KIND_ACK);
        return TNL_OK;
    case TNL_KIND_REFRESH:
        return take_refresh(channel, body, size);
    case TNL_KIND_REKEY:
    case TNL_KIND_ASK_REFRESH:
        take_request(channel, kind);
        return TNL_OK;
    default:
        return TNL_OK; /* from a later version */
    }
}

tnl_status tnl_session_take(tnl_channel *channel, size_t body_size)
{
    uint8_t *record = channel->receiver.packet;
    bool led = tnl_records_lead(&channel->records);
    int verdict =
        tnl_record_open(&channel->records, channel->config->suite->cipher, record, body_size);
    if (verdict == TNL_RECORD_REPLAYED) {
        return tnl_channel_drop(channel, TNL_COUNT_REPLAYED);
    }
    if (verdict == TNL_RECORD_FORGED) {
        channel->tampered = true;
        return tnl_channel_drop(channel, TNL_COUNT_FORGED);
    }
    if (verdict == TNL_RECORD_NEXT_KEYS) {
        channel->counts[TNL_COUNT_RENEWED]++;
        tnl_retry_stop(&channel->timer);
        if (!led) {
            forget_rekey(channel);
            channel->signals |= TNL_SIGNAL(TNL_KIND_ACK);
        }
    }
    note_life(channel, verdict == TNL_RECORD_NEXT_KEYS);
    tnl_status status =
        take_body(channel, record[0] & TNL_RECORD_KIND, record + TNL_RECORD_BODY, body_size);
    return status == TNL_OK && verdict != TNL_RECORD_LATE ? TNL_VERIFIED : status;
}
