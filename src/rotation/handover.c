/* A responder's side: it answers what an initiator's keyring asks, and has no timer. */
#include "base/bytes.h"
#include "channel/features.h"
#include "channel/output.h"
#include "rotation/records.h"

enum { KEY = TNL_ROTATED_KEY };

/* The latest question, which an initiator repeats until it has the answer. */
typedef struct {
    uint8_t topic;
    uint8_t offset, count; /* of a piece */
    bool accepted;
    bool waits; /* for its turn with the application */
    uint8_t key[KEY];
} question;

TNL_STATIC_ASSERT(question_fits, sizeof(question) <= TNL_HANDOVER_SESSION_SIZE);

static const tnl_handover *handover_of(const tnl_channel *channel)
{
    return tnl_feature_find(channel->config, &tnl_feature_handover)->settings;
}

static question *question_of(const tnl_channel *channel)
{
    return tnl_feature_session(channel, &tnl_feature_handover);
}

static bool accepts_handover(const tnl_config *config, const void *settings)
{
    const tnl_handover *handover = settings;
    if (handover == NULL || tnl_is_initiator(config)) {
        return false;
    }
    bool is_used = handover->next_key != NULL || handover->replace_keys;
    if (is_used && (config->suite->key_size != KEY || config->suite->single_attempt)) {
        return false;
    }
    return handover->voucher_size == 0 ||
           (handover->voucher != NULL && handover->next_key != NULL &&
            handover->voucher_size <= TNL_PASS_MAX_SIZE);
}

/* A resumed session changes no key: a stolen resumption would become a lasting key. */
static bool is_offered(const tnl_channel *channel)
{
    const tnl_handover *handover = handover_of(channel);
    return (handover->next_key != NULL || handover->replace_keys) && !channel->session.resumed &&
           !channel->config->private_first_release;
}

static bool offer_handover(tnl_channel *channel, void *features)
{
    *(uint8_t *)features |= is_offered(channel) ? TNL_FEATURE_ROTATION : 0;
    return false;
}

/* A peer whose handshake had no room for an offer asks blind. A guest's offer leaves us out: its
 * next key would outlast its pass. */
static bool may_ask(const tnl_channel *channel)
{
    unsigned offered = channel->session.offered;
    return offered != 0 ? (offered & TNL_FEATURE_ROTATION) != 0 : is_offered(channel);
}

static bool asks_application(const tnl_channel *channel)
{
    return channel->session.request == TNL_REQUEST_NEXT_KEY ||
           channel->session.request == TNL_REQUEST_FORMER_KEY;
}

static void take_announced_key(tnl_channel *channel, question *asked, const uint8_t *body)
{
    tnl_session *session = &channel->session;
    asked->topic = body[0];
    if (handover_of(channel)->replace_keys) {
        tnl_copy(asked->key, body + 1, KEY);
        session->features_due &= (uint8_t)~TNL_FEATURE_ROTATION;
        asked->waits = true;
    } else { /* only listed keys are admitted, so the session's needs no former one */
        asked->accepted = body[0] == TNL_TOPIC_FORMER_KEY;
        session->features_due |= TNL_FEATURE_ROTATION;
    }
}

static bool take_question(tnl_channel *channel, void *status)
{
    size_t size = 0;
    const uint8_t *body = tnl_rotation_body(channel, &size);
    question *asked = question_of(channel);
    (void)status;
    if (body == NULL || !may_ask(channel) || asks_application(channel) || asked->waits) {
        return false;
    }
    if (size == TNL_PIECE_HEAD_SIZE && body[0] == TNL_TOPIC_PIECE) {
        asked->topic = body[0];
        asked->offset = body[1];
        asked->count = body[2];
        channel->session.features_due |= TNL_FEATURE_ROTATION;
    } else if (size == 1 + KEY &&
               (body[0] == TNL_TOPIC_NEXT_KEY || body[0] == TNL_TOPIC_FORMER_KEY)) {
        take_announced_key(channel, asked, body);
    }
    return true;
}

/* Returns the size of the body. */
static size_t write_piece(const tnl_channel *channel, uint8_t *body, const question *asked)
{
    const tnl_handover *handover = handover_of(channel);
    size_t total = handover->next_key != NULL ? KEY + handover->voucher_size : 0;
    size_t end = asked->offset + tnl_piece_size(channel, asked->count);
    size_t size = TNL_PIECE_HEAD_SIZE;
    body[1] = asked->offset;
    body[2] = (uint8_t)total;
    for (size_t at = asked->offset; at < end && at < total; at++) {
        body[size++] = at < KEY ? handover->next_key[at] : handover->voucher[at - KEY];
    }
    return size;
}

static bool answer(tnl_channel *channel, void *unused)
{
    (void)unused;
    if (!tnl_rotation_is_due(&channel->session)) {
        return false;
    }
    const question *asked = question_of(channel);
    uint8_t *body = channel->sender.packet + TNL_RECORD_BODY;
    size_t size = TNL_VERDICT_SIZE;
    body[0] = asked->topic;
    if (asked->topic == TNL_TOPIC_PIECE) {
        size = write_piece(channel, body, asked);
    } else {
        body[1] = asked->accepted;
    }
    tnl_channel_seal(channel, TNL_KIND_ROTATION, size);
    return true;
}

/* A question may come only once, and while the application is busy with another request. */
static bool raise_request(tnl_channel *channel, void *unused)
{
    tnl_session *session = &channel->session;
    (void)unused;
    if (session->open && session->request == TNL_REQUEST_NONE && question_of(channel)->waits) {
        question *asked = question_of(channel);
        asked->waits = false;
        session->request =
            asked->topic == TNL_TOPIC_NEXT_KEY ? TNL_REQUEST_NEXT_KEY : TNL_REQUEST_FORMER_KEY;
    }
    return false;
}

const tnl_feature_kind tnl_feature_handover = {
    .sizes = {.session = TNL_HANDOVER_SESSION_SIZE},
    .accepts = accepts_handover,
    .hooks =
        {
            [TNL_HOOK_OFFER] = offer_handover,
            [TNL_HOOK_RECORD] = take_question,
            [TNL_HOOK_LOAD] = answer,
            [TNL_HOOK_POLL] = raise_request,
        },
};

const uint8_t *tnl_channel_announced_key(const tnl_channel *channel)
{
    return asks_application(channel) ? question_of(channel)->key : NULL;
}

tnl_status tnl_channel_accept_key(tnl_channel *channel, bool accept)
{
    if (!asks_application(channel)) {
        return TNL_ERR_STATE;
    }
    question_of(channel)->accepted = accept;
    channel->session.request = TNL_REQUEST_NONE;
    channel->session.features_due |= TNL_FEATURE_ROTATION;
    return TNL_OK;
}
