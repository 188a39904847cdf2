/* What a keyring does in each session that a full handshake has opened. Every step that changes a
 * key is one write, and leaves a key of each side that works. */
#include "base/bytes.h"
#include "channel/output.h"
#include "channel/pass_pieces.h"
#include "rotation/keyring.h"

enum { KEY = TNL_ROTATED_KEY };

/* After so many, a question is left for the next handshake, so that a device can go to sleep. */
enum { MOST_ASKS = 8 };

/* In their order. Each either takes work, or asks the responder. */
enum {
    DONE,
    LEARN_FROM_HANDSHAKE,
    ASK_ABOUT_OWN_KEY,
    LEARN_VERDICT,
    ASK_FOR_PIECE,
    LEARN_NEXT_KEY,
};

static void go_to(tnl_channel *channel, unsigned step)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    tnl_session *session = &channel->session;
    keyring->step = (uint8_t)step;
    keyring->asks = 0;
    session->features_due &= (uint8_t)~TNL_FEATURE_ROTATION;
    session->features_await &= (uint8_t)~TNL_FEATURE_ROTATION;
    session->features_work &= (uint8_t)~TNL_FEATURE_ROTATION;
    if (step == ASK_ABOUT_OWN_KEY || step == ASK_FOR_PIECE) {
        session->features_due |= TNL_FEATURE_ROTATION;
        /* A responder that could offer nothing is asked once, in case it only lacked the room. */
        session->features_await |= keyring->answers ? TNL_FEATURE_ROTATION : 0;
    } else if (step != DONE) {
        session->features_work |= TNL_FEATURE_ROTATION;
    }
}

bool tnl_keyring_awaits_verdict(const tnl_keyring *keyring)
{
    return keyring->step == ASK_ABOUT_OWN_KEY;
}

static bool open_session(tnl_channel *channel, void *unused)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    (void)unused;
    /* The spare may have changed while the handshake ran beside an earlier session. */
    bool with_spare = keyring->stored.spare_stage != TNL_SPARE_NONE &&
                      tnl_equal(channel->peer.public_key, keyring->stored.spare, KEY);
    keyring->session = (keyring->in_use & TNL_WITH_NEXT_KEY) | (with_spare ? TNL_WITH_SPARE : 0);
    keyring->stalled = keyring->session != tnl_keyring_choose(keyring, 0);
    keyring->answers = (channel->session.offered & TNL_FEATURE_ROTATION) != 0;
    /* A responder that offers nothing admits only the keys that its owner has listed, and guests.
     */
    bool is_guest = channel->exchange.index >= TNL_FIRST_PIECE_INDEX;
    keyring->accepted = (keyring->session & TNL_WITH_NEXT_KEY) && !is_guest;
    keyring->received = 0;
    keyring->job = NULL;
    keyring->error = TNL_OK;
    bool learns = keyring->config->store != NULL && !channel->session.resumed;
    go_to(channel, learns ? LEARN_FROM_HANDSHAKE : DONE);
    return false;
}

/* Work. */

/* Commits, and keeps the session's choice true if a successor has taken its key's place. */
static void commit(tnl_keyring *keyring, tnl_stored_keys *changed)
{
    unsigned gone = (changed->spare_stage == TNL_SPARE_NONE ? TNL_WITH_SPARE : 0U) |
                    (changed->next_stage == TNL_NEXT_KEY_NONE ? TNL_WITH_NEXT_KEY : 0U);
    if (tnl_keyring_commit(keyring, changed)) {
        keyring->session &= (uint8_t)~gone;
        keyring->in_use &= (uint8_t)~gone;
    }
}

static void apply_verdict(tnl_keyring *keyring, tnl_stored_keys *changed, bool accepted)
{
    if (!accepted) {
        /* It is kept even so: another gateway of the fleet may have taken it. */
        changed->next_stage = TNL_NEXT_KEY_DECLINED;
        keyring->error = TNL_ERR_REFUSED;
    } else if (keyring->session & TNL_WITH_NEXT_KEY) {
        tnl_copy(&changed->own, &changed->next, sizeof changed->own);
        tnl_wipe(&changed->next, sizeof changed->next);
        changed->has_own = true;
        changed->next_stage = TNL_NEXT_KEY_NONE;
    } else {
        changed->next_stage = TNL_NEXT_KEY_ACCEPTED;
    }
}

/* Each returns the next step. */

static unsigned learn_from_handshake(tnl_channel *channel, tnl_stored_keys *changed)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    if (keyring->session & TNL_WITH_SPARE) { /* the one place where a pin is dropped */
        tnl_copy(changed->peer, changed->spare, KEY);
        tnl_wipe(changed->spare, KEY);
        changed->spare_stage = TNL_SPARE_NONE;
    } else if (changed->spare_stage == TNL_SPARE_ANNOUNCED) { /* it has failed */
        changed->spare_stage = TNL_SPARE_HELD;
    }
    bool has_next = changed->next_stage != TNL_NEXT_KEY_NONE;
    if (keyring->answers || channel->session.offered == 0) {
        return has_next ? ASK_ABOUT_OWN_KEY : ASK_FOR_PIECE;
    }
    if (has_next) { /* the way in which we got in is the verdict */
        apply_verdict(keyring, changed, keyring->accepted);
    }
    return DONE;
}

static unsigned learn_next_key(tnl_keyring *keyring, tnl_stored_keys *changed)
{
    const tnl_fleet *fleet = &keyring->config->fleet;
    /* A session under a spare that could not be stored as the pin must not replace that spare. */
    if ((keyring->session & TNL_WITH_SPARE) || tnl_equal(keyring->handed, changed->peer, KEY)) {
        return DONE;
    }
    tnl_status verdict = fleet->check != NULL ? fleet->check(keyring) : TNL_OK;
    if (verdict == TNL_AGAIN) {
        return LEARN_NEXT_KEY;
    }
    bool is_spare =
        changed->spare_stage != TNL_SPARE_NONE && tnl_equal(keyring->handed, changed->spare, KEY);
    if (verdict != TNL_OK && !is_spare) {
        keyring->error = (int8_t)verdict;
        return DONE;
    }
    if (verdict == TNL_OK && fleet->check != NULL) {
        tnl_store(changed->serial, keyring->vouched_serial, sizeof changed->serial);
    }
    tnl_copy(changed->spare, keyring->handed, KEY);
    changed->spare_stage = TNL_SPARE_ANNOUNCED;
    return DONE;
}

static bool work(tnl_channel *channel, void *unused)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    (void)unused;
    if (!(channel->session.features_work & TNL_FEATURE_ROTATION)) {
        return false;
    }
    tnl_stored_keys changed;
    tnl_copy(&changed, &keyring->stored, sizeof changed);
    unsigned step = ASK_FOR_PIECE;
    if (keyring->step == LEARN_FROM_HANDSHAKE) {
        step = learn_from_handshake(channel, &changed);
    } else if (keyring->step == LEARN_VERDICT) {
        apply_verdict(keyring, &changed, keyring->accepted);
    } else {
        step = learn_next_key(keyring, &changed);
    }
    commit(keyring, &changed);
    go_to(channel, step);
    return true;
}

/* Records. */

static unsigned own_key_topic(const tnl_keyring *keyring)
{
    return keyring->session & TNL_WITH_NEXT_KEY ? TNL_TOPIC_FORMER_KEY : TNL_TOPIC_NEXT_KEY;
}

static size_t most_wanted(const tnl_keyring *keyring)
{
    return keyring->config->fleet.check != NULL ? TNL_MOST_HANDED : KEY;
}

static bool ask(tnl_channel *channel, void *unused)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    uint8_t *body = channel->sender.packet + TNL_RECORD_BODY;
    size_t size = TNL_PIECE_HEAD_SIZE;
    (void)unused;
    if (!tnl_rotation_is_due(&channel->session)) {
        return false;
    }
    if (++keyring->asks == MOST_ASKS) {
        channel->session.features_await &= (uint8_t)~TNL_FEATURE_ROTATION;
    }
    if (keyring->step == ASK_FOR_PIECE) {
        body[0] = TNL_TOPIC_PIECE;
        body[1] = keyring->received;
        body[2] = (uint8_t)tnl_piece_size(channel, most_wanted(keyring) - keyring->received);
    } else { /* whichever of our two keys the session is not under */
        body[0] = (uint8_t)own_key_topic(keyring);
        tnl_copy(body + 1, tnl_keyring_own_key(keyring, keyring->session ^ TNL_WITH_NEXT_KEY), KEY);
        size = 1 + KEY;
    }
    tnl_channel_seal(channel, TNL_KIND_ROTATION, size);
    return true;
}

/* Returns the next step. */
static unsigned take_piece(tnl_keyring *keyring, const uint8_t *body, size_t size)
{
    size_t total = body[2] < most_wanted(keyring) ? body[2] : most_wanted(keyring);
    size -= TNL_PIECE_HEAD_SIZE;
    /* A total of 0 says that there is no next key. The rest would break the protocol. */
    if (total < KEY || size == 0 || keyring->received + size > total) {
        return DONE;
    }
    tnl_copy(keyring->handed + keyring->received, body + TNL_PIECE_HEAD_SIZE, size);
    keyring->received = (uint8_t)(keyring->received + size);
    return keyring->received < total ? ASK_FOR_PIECE : LEARN_NEXT_KEY;
}

static bool take_answer(tnl_channel *channel, void *status)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    size_t size = 0;
    const uint8_t *body = tnl_rotation_body(channel, &size);
    unsigned step = DONE;
    (void)status;
    if (body == NULL) {
        return false;
    }
    if (keyring->step == ASK_FOR_PIECE && size >= TNL_PIECE_HEAD_SIZE &&
        body[0] == TNL_TOPIC_PIECE && body[1] == keyring->received) {
        step = take_piece(keyring, body, size);
    } else if (keyring->step == ASK_ABOUT_OWN_KEY && size == TNL_VERDICT_SIZE &&
               body[0] == own_key_topic(keyring)) {
        keyring->accepted = body[1] == 1;
        step = LEARN_VERDICT;
    } else {
        return true; /* a repeat, or from a later version */
    }
    keyring->answers = true;
    tnl_retry_rewind(&channel->session_timer);
    go_to(channel, step);
    return true;
}

/* A wake would be under the keys that an earlier channel has left in use. */
static bool needs_full_handshake(tnl_channel *channel, void *unused)
{
    (void)unused;
    const tnl_keyring *keyring = tnl_keyring_of(channel);
    return tnl_keyring_wants_handshake(keyring) || keyring->in_use != 0;
}

static bool heads_the_list(const tnl_config *config, const void *keyring)
{
    return config == &((const tnl_keyring *)keyring)->channel_config;
}

const tnl_feature_kind tnl_feature_keyring = {
    .accepts = heads_the_list,
    .hooks =
        {
            [TNL_HOOK_SERVE] = tnl_keyring_begin_attempt,
            [TNL_HOOK_FAILURE] = tnl_keyring_note_failure,
            [TNL_HOOK_OPENED] = open_session,
            [TNL_HOOK_WORK] = work,
            [TNL_HOOK_LOAD] = ask,
            [TNL_HOOK_RECORD] = take_answer,
            [TNL_HOOK_WAKE] = needs_full_handshake,
        },
};
