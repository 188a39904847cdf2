/* Which keys each attempt at a handshake uses. While a key has a successor, the responder may know
 * either, and a failure does not say which was wrong. So the attempts go round all the choices. */
#include "base/bytes.h"
#include "channel/stages.h"
#include "rotation/keyring.h"

enum { KEY = TNL_ROTATED_KEY, BOTH = TNL_WITH_SPARE | TNL_WITH_NEXT_KEY };

/* Each choice gets two attempts, since the first may lack its name or be spoilt on the way. */
enum { ROUNDS = 2 };

static unsigned keys_with_successors(const tnl_keyring *keyring)
{
    return (keyring->stored.spare_stage != TNL_SPARE_NONE ? TNL_WITH_SPARE : 0U) |
           (keyring->stored.next_stage != TNL_NEXT_KEY_NONE ? TNL_WITH_NEXT_KEY : 0U);
}

unsigned tnl_keyring_choose(const tnl_keyring *keyring, unsigned attempt)
{
    const tnl_stored_keys *stored = &keyring->stored;
    unsigned first = (stored->spare_stage == TNL_SPARE_ANNOUNCED ? TNL_WITH_SPARE : 0U) |
                     (stored->next_stage == TNL_NEXT_KEY_ACCEPTED ? TNL_WITH_NEXT_KEY : 0U);
    unsigned open = keys_with_successors(keyring);
    if (open == BOTH) {
        return first ^ (attempt % 4);
    }
    return attempt % 2 != 0 ? first ^ open : first;
}

/* NULL for the key that the device was made with. */
static const tnl_key_pair *own_pair(const tnl_keyring *keyring, unsigned choice)
{
    if (choice & TNL_WITH_NEXT_KEY) {
        return &keyring->stored.next;
    }
    return keyring->stored.has_own ? &keyring->stored.own : NULL;
}

const uint8_t *tnl_keyring_own_key(const tnl_keyring *keyring, unsigned choice)
{
    const tnl_key_pair *pair = own_pair(keyring, choice);
    return pair != NULL ? pair->public_key : keyring->first->public_key;
}

static const uint8_t *peer_key(const tnl_keyring *keyring, unsigned choice)
{
    return choice & TNL_WITH_SPARE ? keyring->stored.spare : keyring->stored.peer;
}

static bool calls_first_peer(const tnl_keyring *keyring)
{
    return tnl_equal(keyring->peer_in_use, keyring->first->peers->public_key, KEY);
}

void tnl_keyring_use(tnl_keyring *keyring, unsigned choice)
{
    const tnl_config *first = keyring->first;
    tnl_config *config = &keyring->channel_config;
    const tnl_key_pair *pair = own_pair(keyring, choice);
    keyring->in_use = (uint8_t)choice;
    tnl_wipe(&keyring->own_in_use, sizeof keyring->own_in_use);
    if (pair != NULL) {
        tnl_copy(&keyring->own_in_use, pair, sizeof *pair);
    }
    config->secret_key = pair != NULL ? keyring->own_in_use.secret : first->secret_key;
    config->public_key = pair != NULL ? keyring->own_in_use.public_key : first->public_key;
    tnl_copy(keyring->peer_in_use, peer_key(keyring, choice), KEY);
    keyring->peer.prepared = calls_first_peer(keyring) ? first->peers->prepared : NULL;
    keyring->peer.table = calls_first_peer(keyring) ? first->peers->table : NULL;
}

/* Whether the handshake has been precomputed for this choice. */
static bool is_ready_for(const tnl_channel *channel, unsigned choice)
{
    const tnl_keyring *keyring = tnl_keyring_of(channel);
    const uint8_t *own = tnl_keyring_own_key(keyring, choice);
    const uint8_t *peer = peer_key(keyring, choice);
    return (own == NULL || tnl_equal(own, channel->config->public_key, KEY)) &&
           tnl_equal(peer, keyring->peer_in_use, KEY) &&
           tnl_equal(peer, channel->handshake->peer->public_key, KEY);
}

static void start_over(tnl_channel *channel, unsigned choice)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    tnl_keyring_use(keyring, choice);
    tnl_exchange_renew_handshake(channel);
    tnl_handshake_expect(channel->handshake, &keyring->peer, NULL); /* not the last session's */
}

bool tnl_keyring_begin_attempt(tnl_channel *channel, void *status)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    tnl_exchange *exchange = &channel->exchange;
    (void)status;
    if (!tnl_exchange_is(channel, TNL_STAGE_STARTING)) {
        return false;
    }
    if (exchange->failures == 0) {
        keyring->attempt = 0;
    }
    unsigned choice =
        exchange->refresh ? keyring->session : tnl_keyring_choose(keyring, keyring->attempt);
    if (!is_ready_for(channel, choice)) {
        start_over(channel, choice);
        return true;
    }
    keyring->in_use = (uint8_t)choice;
    /* Devices that know no names need the first key to stay the responder's default. */
    exchange->named = exchange->named || !calls_first_peer(keyring);
    return false;
}

bool tnl_keyring_note_failure(tnl_channel *channel, void *error)
{
    tnl_keyring *keyring = tnl_keyring_of(channel);
    tnl_exchange *exchange = &channel->exchange;
    tnl_status cause = *(const tnl_status *)error;
    unsigned open = keys_with_successors(keyring);
    if (open == 0 || exchange->refresh || exchange->wake || cause == TNL_ERR_BUSY ||
        cause == TNL_ERR_RANDOM) {
        return false;
    }
    keyring->attempt++;
    if (tnl_exchange_is(channel, TNL_STAGES_EXPOSED)) {
        /* The channel gives up at its third failure, so only the last three are left to count. */
        if (keyring->attempt + 1 < ROUNDS * (open == BOTH ? 4 : 2)) {
            exchange->failures = 0;
            /* A responder with guests asks a key that it does not know for a pass. The channel
             * takes the refusal of one to be final, but our other key may need none. */
            if ((open & TNL_WITH_NEXT_KEY) && cause <= TNL_ERR_PASS_MISSING) {
                *(tnl_status *)error = TNL_ERR_AUTH;
            }
        }
        return false;
    }
    /* A key is invalid, which the channel takes to be final. One that is unproven must not be. */
    if (keyring->in_use == 0) {
        return false;
    }
    if (exchange->failures == 0 && tnl_exchange_is(channel, TNL_STAGE_STARTING)) {
        exchange->failures = 1;
    }
    start_over(channel, 0);
    return true;
}
