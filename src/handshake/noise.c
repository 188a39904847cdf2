/* The HandshakeState of Noise revision 34, which Disco shares. Each token of a pattern is a short
 * table of steps, and each table ends by choosing the next. */
#include "handshake/noise.h"

#include "base/bytes.h"
#include "base/secret.h"

TNL_STATIC_ASSERT(head_fits, sizeof(tnl_noise) <= TNL_PRIVATE_NOISE_HEAD);
TNL_STATIC_ASSERT(seed_fits, TNL_SEED_SIZE <= sizeof(tnl_keys));

static size_t key_size(const tnl_noise *noise)
{
    return noise->details->dh->key_size;
}

static size_t tag_size(bool keyed)
{
    return keyed ? TNL_TAG_SIZE : 0;
}

static tnl_status mix(tnl_noise *noise, unsigned operation, const uint8_t *data, size_t size)
{
    return noise->details->layer->mix(noise, operation, data, size);
}

size_t tnl_noise_slice(const tnl_noise *noise, size_t size, size_t *start)
{
    *start = (size_t)noise->driver.slice * TNL_NOISE_SLICE;
    size -= *start;
    return size < TNL_NOISE_SLICE ? size : TNL_NOISE_SLICE;
}

tnl_status tnl_noise_go_to(tnl_handshake *handshake, const tnl_step *steps)
{
    handshake->step = steps;
    return (*steps)(handshake);
}

bool tnl_noise_accepts(const tnl_config *config)
{
    const tnl_noise_details *details = config->suite->details;
    bool initiator = tnl_is_initiator(config);
    char own = details->pattern.keys[!initiator];
    char peers = details->pattern.keys[initiator];
    size_t psk_size = 0;
    for (unsigned psks = details->psks; psks != 0; psks &= psks - 1) {
        psk_size += TNL_PSK_SIZE;
    }
    if (config->psk_size != psk_size || (psk_size != 0 && config->psk == NULL) ||
        (own != 'N' && (config->secret_key == NULL || config->public_key == NULL))) {
        return false;
    }
    bool checks_peers = config->peer_count > 0 || config->lookup || config->authorize;
    if (peers == 'N') {
        return config->anonymous || (psk_size != 0 && !checks_peers);
    }
    if (!initiator) {
        return checks_peers;
    }
    /* Early data must not go to a responder whom nobody has yet agreed to. */
    return config->peer_count == 1 ||
           (config->peer_count == 0 && peers == 'X' && config->authorize && !config->early_data);
}

/* Diffie-Hellman */

/* The result goes to out; with a NULL peer it is the secret's public key. */
static tnl_status run_dh(tnl_noise *noise, uint8_t *out, const uint8_t *secret, const uint8_t *peer)
{
    const tnl_dh *dh = noise->details->dh;
    if (noise->driver.phase == 0) {
        tnl_wipe(noise->scratch, dh->job_size);
        dh->start(dh, noise->scratch, secret, peer);
        return TNL_NEXT_PHASE;
    }
    if (noise->driver.phase == 1) {
        return tnl_until(dh->step(noise->scratch));
    }
    return dh->finish(out, noise->scratch) ? TNL_OK : TNL_ERR_POINT;
}

/* Before any message: the ephemeral */

static tnl_status lay_out(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    const tnl_config *config = handshake->config;
    const tnl_noise_details *details = config->suite->details;
    const tnl_dh *dh = details->dh;
    noise->details = details;
    noise->side = config->role - TNL_INITIATOR;
    noise->token = details->pattern.tokens;
    noise->psk = config->psk;
    /* With a psk, the "e" that starts every pattern sets a key. */
    noise->keyed = details->psks != 0;
    noise->scratch = (uint8_t *)(noise + 1) + details->layer->state_size;
    /* The buffers are placed from the end, so that the scratch space is what is left. */
    uint8_t *end = (uint8_t *)noise + config->suite->workspace - 2 * (size_t)dh->key_size;
    noise->claimed.public_key = end;
    noise->peer_ephemeral = end -= dh->key_size;
    noise->ephemeral = end -= dh->key_size;
    noise->ephemeral_secret = end -= dh->secret_size;
    noise->secret = end - (dh->shared_size > sizeof(tnl_keys) ? dh->shared_size : sizeof(tnl_keys));

    for (size_t start = 0; start < config->psk_size; start += TNL_PSK_SIZE) {
        if (tnl_is_zero(config->psk + start, TNL_PSK_SIZE)) {
            return TNL_ERR_KEY;
        }
    }
    if (details->pattern.keys[noise->side] != 'N' &&
        tnl_is_zero(config->secret_key, dh->secret_size)) {
        return TNL_ERR_KEY;
    }
    return tnl_draw_seed(handshake, noise->secret) ? TNL_OK : TNL_ERR_RANDOM;
}

static tnl_status begin_derivation(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    if (noise->side == noise->details->pattern.messages) { /* it only reads, and needs none */
        return tnl_noise_next_message(handshake);
    }
    return noise->details->layer->initialize(noise, "tnl1 e");
}

static tnl_status hash_long_term_secret(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    const tnl_config *config = handshake->config;
    bool has_static = noise->details->pattern.keys[noise->side] != 'N';
    return mix(noise, TNL_MIX_HASH, has_static ? config->secret_key : config->psk,
               has_static ? noise->details->dh->secret_size : config->psk_size);
}

static tnl_status hash_seed(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return mix(noise, TNL_MIX_HASH, noise->secret, TNL_SEED_SIZE);
}

static tnl_status derive_ephemeral_secret(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    size_t size = noise->details->dh->secret_size;
    tnl_wipe(noise->secret, TNL_SEED_SIZE);
    if (tnl_injected_ephemeral(handshake) != NULL) {
        tnl_copy(noise->ephemeral_secret, tnl_injected_ephemeral(handshake), size);
        return TNL_OK;
    }
    return noise->details->layer->squeeze(noise, noise->ephemeral_secret, size);
}

static tnl_status make_ephemeral(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return run_dh(noise, noise->ephemeral, noise->ephemeral_secret, NULL);
}

/* Initialize(). It waits for the first message, since a refresh brings its own prologue. */

static tnl_status hash_name(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    if (noise->details->pattern.keys[!noise->side] == 'N') {
        handshake->peer = NULL;
        noise->asked = true;
    }
    return noise->details->layer->initialize(noise, handshake->config->suite->name);
}

static tnl_status hash_prologue(tnl_handshake *handshake)
{
    const tnl_config *config = handshake->config;
    const uint8_t *binding = handshake->refreshed_binding;
    return mix(tnl_noise_of(handshake), TNL_MIX_HASH, binding != NULL ? binding : config->prologue,
               binding != NULL ? sizeof handshake->keys->binding : config->prologue_size);
}

static tnl_status hash_known_key(tnl_noise *noise, unsigned side)
{
    const tnl_peer *peer = noise->driver.peer;
    const uint8_t *key = noise->driver.config->public_key;
    if (noise->details->pattern.keys[side] != 'K') {
        return TNL_OK;
    }
    if (side != noise->side) {
        if (peer == NULL) {
            return TNL_ERR_UNKNOWN_PEER; /* a bare responder has not pinned exactly one */
        }
        key = peer->public_key;
    }
    return mix(noise, TNL_MIX_HASH, key, key_size(noise));
}

static tnl_status hash_initiator_key(tnl_handshake *handshake)
{
    return hash_known_key(tnl_noise_of(handshake), 0);
}

static tnl_status hash_responder_key(tnl_handshake *handshake)
{
    return hash_known_key(tnl_noise_of(handshake), 1);
}

/* "psk" */

static tnl_status mix_psk(tnl_noise *noise, unsigned bit)
{
    if (!(noise->details->psks & bit)) {
        return TNL_OK;
    }
    tnl_status status = mix(noise, TNL_MIX_KEY_AND_HASH, noise->psk, TNL_PSK_SIZE);
    if (status == TNL_OK) {
        noise->psk += TNL_PSK_SIZE;
    }
    return status;
}

static tnl_status mix_opening_psk(tnl_handshake *handshake)
{
    return mix_psk(tnl_noise_of(handshake), 1);
}

static tnl_status mix_closing_psk(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return mix_psk(noise, 2U << noise->index);
}

/* "e" */

static tnl_status transfer_ephemeral(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    if (noise->sending) {
        tnl_declassify(noise->ephemeral, key_size(noise));
        tnl_copy(noise->cursor, noise->ephemeral, key_size(noise));
    } else {
        tnl_copy(noise->peer_ephemeral, noise->cursor, key_size(noise));
    }
    return TNL_OK;
}

static tnl_status hash_ephemeral(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return mix(noise, TNL_MIX_HASH, noise->cursor, key_size(noise));
}

static tnl_status key_with_ephemeral(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return noise->details->psks == 0 ? TNL_OK
                                     : mix(noise, TNL_MIX_KEY, noise->cursor, key_size(noise));
}

/* "s" */

static tnl_status crypt(tnl_noise *noise, size_t size)
{
    tnl_status status = noise->details->layer->crypt(noise, noise->cursor, size);
    if (status == TNL_ERR_AUTH) {
        tnl_wipe(noise->cursor, size + TNL_TAG_SIZE);
    } else if (status == TNL_OK) {
        tnl_declassify(noise->cursor, size + tag_size(noise->keyed));
    }
    return status;
}

static tnl_status place_static(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    if (noise->sending) {
        tnl_copy(noise->cursor, handshake->config->public_key, key_size(noise));
    }
    return TNL_OK;
}

static tnl_status crypt_static(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    return crypt(noise, key_size(noise));
}

tnl_status tnl_noise_identify(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    const tnl_config *config = handshake->config;
    size_t size = key_size(noise);
    if (noise->sending) {
        return TNL_OK;
    }
    if (handshake->phase == 0) {
        tnl_copy(noise->peer_ephemeral + size, noise->cursor, size);
        if (noise->side != 0) {
            tnl_await_lookup(handshake, noise->cursor);
        }
        return tnl_is_zero(noise->cursor, size) ? TNL_ERR_POINT : TNL_NEXT_PHASE;
    }
    if (handshake->candidate_count > 0) {
        handshake->candidate_count--;
        handshake->peer = handshake->candidates++;
        return tnl_equal(handshake->peer->public_key, noise->cursor, size) ? TNL_OK : TNL_AGAIN;
    }
    handshake->peer = &noise->claimed;
    bool fixed = handshake->fixed_peer || (noise->side == 0 && config->peer_count > 0);
    return config->authorize && !fixed ? TNL_OK : TNL_ERR_UNKNOWN_PEER;
}

/* "ee", "es", "se" and "ss" */

static tnl_status agree(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    const uint8_t *secret = handshake->config->secret_key;
    const uint8_t *peer = noise->peer_ephemeral;
    bool own_ephemeral = noise->token[noise->side] == 'e';
    if (own_ephemeral) {
        secret = noise->ephemeral_secret;
    }
    if (noise->token[!noise->side] == 's') {
        peer = handshake->peer->public_key;
        noise->challenged |= own_ephemeral;
    }
    return run_dh(noise, noise->secret, secret, peer);
}

static tnl_status key_with_result(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    size_t size = noise->details->dh->shared_size;
    tnl_status status = mix(noise, TNL_MIX_KEY, noise->secret, size);
    if (status == TNL_OK) {
        tnl_wipe(noise->secret, size);
        noise->keyed = true;
    }
    return status;
}

/* The payload, and Split() */

tnl_status tnl_noise_place_payload(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    size_t start;
    size_t count = tnl_noise_slice(noise, handshake->payload_size, &start);
    if (!noise->sending || count == 0) {
        return TNL_OK;
    }
    tnl_copy(noise->cursor + start, handshake->payload + start, count);
    return start + count < handshake->payload_size ? TNL_AGAIN : TNL_OK;
}

static tnl_status crypt_payload(tnl_handshake *handshake)
{
    return crypt(tnl_noise_of(handshake), handshake->payload_size);
}

/* The application is asked once the peer has proved its key. Where that takes a transport message,
 * a bare handshake can only ask after the last message that it reads. */
tnl_status tnl_noise_end_message(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    noise->index++;
    if (noise->sending) {
        return TNL_OK;
    }
    handshake->result = noise->cursor;
    handshake->result_size = handshake->payload_size;
    bool last = handshake->bare && noise->index + 1 >= noise->details->pattern.messages;
    if (noise->asked || !(noise->challenged || last)) {
        return TNL_OK;
    }
    noise->asked = true;
    return tnl_await_authorization(handshake);
}

static tnl_status split(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    if (*noise->token != '\0') {
        return TNL_OK;
    }
    tnl_wipe(noise->ephemeral_secret, noise->details->dh->secret_size);
    handshake->keys = tnl_noise_keys(noise);
    return noise->details->layer->split(noise);
}

/* Tokens */

static bool is_dh(const char *token)
{
    return token[1] == 'e' || token[1] == 's';
}

/* Moves to the next token, and returns the bytes that this one puts into its message. */
static size_t pass_token(const tnl_noise *noise, const char **token, bool *keyed)
{
    const char *passed = (*token)++;
    size_t size = 0;
    if (*passed == ';') {
        size = tag_size(*keyed);
    } else if (is_dh(passed)) {
        *keyed = true;
        ++*token;
    } else {
        size = key_size(noise) + tag_size(*passed == 's' && *keyed);
    }
    if (**token == ' ') {
        ++*token;
    }
    return size;
}

size_t tnl_noise_measure(const tnl_noise *noise, unsigned count)
{
    const char *token = noise->token;
    bool keyed = noise->keyed;
    size_t size = 0;
    while (count > 0) {
        count -= *token == ';';
        size += pass_token(noise, &token, &keyed);
    }
    return size;
}

static tnl_status run_token(tnl_handshake *handshake);

static tnl_status next_token(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    noise->cursor += pass_token(noise, &noise->token, &noise->keyed);
    return run_token(handshake);
}

static tnl_status pass_payload(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    pass_token(noise, &noise->token, &noise->keyed);
    return tnl_noise_end_message(handshake);
}

/* Messages */

tnl_status tnl_noise_await(tnl_handshake *handshake, size_t overhead, bool takes_payload)
{
    tnl_await_write(handshake, overhead, takes_payload); /* a reader keeps the same two */
    return tnl_noise_of(handshake)->sending ? TNL_OK : tnl_await_read(handshake);
}

static tnl_status await_standard_message(tnl_handshake *handshake)
{
    return tnl_noise_await(handshake, tnl_noise_measure(tnl_noise_of(handshake), 1), true);
}

tnl_status tnl_noise_open_message(tnl_handshake *handshake)
{
    tnl_noise_of(handshake)->cursor = handshake->message;
    handshake->payload_size = handshake->message_size - handshake->overhead;
    bool fits = handshake->takes_payload ? handshake->message_size >= handshake->overhead
                                         : handshake->payload_size == 0;
    return fits ? TNL_OK : TNL_ERR_PROTOCOL;
}

/* clang-format off */

const tnl_step tnl_noise_steps[] = {
    lay_out, begin_derivation, hash_long_term_secret, hash_seed, derive_ephemeral_secret,
    make_ephemeral, tnl_noise_next_message};

static const tnl_step standard_message[] = {
    await_standard_message, tnl_noise_open_message, tnl_noise_run_tokens};

static const tnl_step initialize[] = {
    hash_name, hash_prologue, hash_initiator_key, hash_responder_key, mix_opening_psk, run_token};

static const tnl_step token_e[] = {
    transfer_ephemeral, hash_ephemeral, key_with_ephemeral, next_token};

static const tnl_step token_s[] = {place_static, crypt_static, tnl_noise_identify, next_token};

static const tnl_step token_dh[] = {agree, key_with_result, next_token};

static const tnl_step payload[] = {
    mix_closing_psk, tnl_noise_place_payload, crypt_payload, pass_payload, split,
    tnl_noise_next_message};

/* clang-format on */

static tnl_status run_token(tnl_handshake *handshake)
{
    const char *token = tnl_noise_of(handshake)->token;
    const tnl_step *steps = *token == 'e' ? token_e : token_s;
    if (*token == ';') {
        steps = payload;
    } else if (is_dh(token)) {
        steps = token_dh;
    }
    return tnl_noise_go_to(handshake, steps);
}

tnl_status tnl_noise_run_tokens(tnl_handshake *handshake)
{
    return tnl_noise_of(handshake)->index == 0 ? tnl_noise_go_to(handshake, initialize)
                                               : run_token(handshake);
}

tnl_status tnl_noise_next_message(tnl_handshake *handshake)
{
    tnl_noise *noise = tnl_noise_of(handshake);
    noise->sending = noise->index % 2 == noise->side;
    if (!handshake->bare) {
        return noise->details->in_channel(handshake);
    }
    if (*noise->token != '\0') {
        return tnl_noise_go_to(handshake, standard_message);
    }
    handshake->next = TNL_NEXT_DONE;
    return TNL_OK;
}
