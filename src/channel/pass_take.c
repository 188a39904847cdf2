/* A responder takes a pass. All of it happens before the exchange admits its peer, so until then a
 * guest has no session, and displaces none:
 *
 *     -> the handshake's last message but one     the application asks for a pass
 *     <- its last, with the request for a pass in place of our limits
 *     -> a piece       <- an empty answer         for all but the last
 *     -> the last piece                           the check; the application accepts
 *     <- the verdict: our limits, or the cause of a refusal
 */
#include "base/bytes.h"
#include "base/stack.h"
#include "channel/features.h"
#include "channel/output.h"
#include "channel/pass_pieces.h"
#include "channel/requests.h"
#include "channel/session.h"
#include "channel/stages.h"
#include "tinlatch/guests.h"

enum { REVIEW_MS = 1000 };

/* How far a visit has come. */
enum {
    ASKED = 1,
    REQUESTING,
    GATHERING,
    ANSWERING,
    STARTING,
    VERIFYING,
    DECIDING,
    ADMITTING,
    ADMITTED
};

typedef struct {
    uint32_t attempt; /* the handshake that the rest is about */
    uint8_t step;     /* or 0 */
    uint8_t limits[TNL_LIMITS_SIZE];
    tnl_ed25519_job *job;
    tnl_pass pass;
    uint8_t pieces[TNL_MOST_PIECES * TNL_PIECE_SIZE];
    uint8_t job_memory[TNL_ED25519_JOB_SIZE];
} visit;

typedef struct {
    tnl_terms terms;
    bool is_guest;
} stay;

TNL_STATIC_ASSERT(visit_fits, sizeof(visit) + sizeof(void *) <= TNL_PRIVATE_GUEST_WORKSPACE);
TNL_STATIC_ASSERT(stay_fits, sizeof(stay) <= TNL_PRIVATE_GUEST_SESSION);
TNL_STATIC_ASSERT(pass_fits, TNL_PASS_MAX_SIZE < TNL_MOST_PIECES * TNL_PIECE_SIZE);

/* An answer of the application's, or of the channel's, runs the handshake's next step. This one
 * hands control back to serve. */
static const tnl_step hand_back[] = {tnl_await_read};

static bool takes_guests(const tnl_config *config)
{
    return tnl_feature_find(config, &tnl_feature_guests) != NULL;
}

/* The configuration must take them. */
static const tnl_guests *guests_of(const tnl_config *config)
{
    return tnl_feature_find(config, &tnl_feature_guests)->settings;
}

/* NULL unless the present handshake has been asked for a pass. */
static visit *visit_of(const tnl_channel *channel)
{
    if (!tnl_exchange_is(channel, TNL_STAGES_EXPOSED) || !takes_guests(channel->config)) {
        return NULL;
    }
    visit *found = tnl_feature_workspace(channel, &tnl_feature_guests);
    return found->step != 0 && found->attempt == channel->handshake->attempt ? found : NULL;
}

/* The rules. */

/* What can change while a guest stays. */
static tnl_status review(const tnl_guests *guests, const tnl_terms *terms)
{
    if (tnl_pass_find_issuer(guests->issuers, guests->issuer_count, terms->issuer_id) == NULL) {
        return TNL_ERR_PASS_ISSUER;
    }
    for (size_t i = 0; i < guests->revoked_count; i++) {
        if (guests->revoked[i] == terms->serial) {
            return TNL_ERR_PASS_REVOKED;
        }
    }
    return tnl_terms_hold(terms, guests->clock != NULL ? guests->clock(guests->clock_context) : 0);
}

/* It comes after the signature, so a stranger learns nothing of our names, serials or clock. */
static tnl_status judge(const tnl_handshake *handshake, const tnl_pass *pass)
{
    const tnl_guests *guests = guests_of(handshake->config);
    if (!tnl_equal(pass->key, handshake->peer->public_key, TNL_PASS_KEY_SIZE)) {
        return TNL_ERR_PASS_HOLDER;
    }
    for (size_t i = 0; i < guests->audience_count; i++) {
        if (tnl_pass_is_for(pass, guests->audiences[i])) {
            return review(guests, &pass->terms);
        }
    }
    return TNL_ERR_PASS_AUDIENCE;
}

/* The steps of a visit, a unit of work each. */

static tnl_status write_request(tnl_channel *channel, visit *guest)
{
    tnl_exchange *exchange = &channel->exchange;
    tnl_handshake *handshake = channel->handshake;
    if (handshake->result_size < TNL_LIMITS_SIZE) {
        return TNL_ERR_PROTOCOL;
    }
    tnl_copy(guest->limits, handshake->result, TNL_LIMITS_SIZE); /* early data will come again */
    uint8_t *payload = exchange->message + exchange->capacity - TNL_FEATURES_SIZE;
    *payload = TNL_FEATURE_PASSES;
    exchange->index++;
    guest->step = REQUESTING;
    return tnl_handshake_write(handshake, exchange->message, exchange->capacity, payload,
                               TNL_FEATURES_SIZE);
}

static tnl_status send_request(tnl_channel *channel, visit *guest)
{
    channel->exchange.size = (uint16_t)channel->handshake->message_size;
    guest->step = GATHERING;
    tnl_exchange_move(channel, TNL_ON_WRITTEN);
    return TNL_OK;
}

static tnl_status read_piece(tnl_channel *channel, visit *guest)
{
    const tnl_exchange *exchange = &channel->exchange;
    if (!tnl_open_pass_message(channel)) {
        return TNL_ERR_AUTH;
    }
    tnl_copy(guest->pieces + (size_t)tnl_present_piece(exchange) * TNL_PIECE_SIZE,
             exchange->message, TNL_PIECE_SIZE);
    guest->step = ANSWERING;
    return TNL_OK;
}

static tnl_status answer_piece(tnl_channel *channel, visit *guest)
{
    tnl_exchange *exchange = &channel->exchange;
    size_t size = guest->pieces[0];
    if (!tnl_is_last_piece(tnl_present_piece(exchange), size)) {
        tnl_seal_pass_message(channel, ++exchange->index, 0);
        guest->step = GATHERING;
        tnl_exchange_move(channel, TNL_ON_WRITTEN);
        return TNL_OK;
    }
    guest->step = STARTING;
    if (size == 0) {
        return TNL_ERR_PASS_MISSING;
    }
    return size > TNL_PASS_MAX_SIZE
               ? TNL_ERR_PASS_FORM
               : tnl_pass_read(&guest->pass, guest->pieces + 1, size, TNL_PURPOSE_PASS);
}

static tnl_status start_check(tnl_channel *channel, visit *guest)
{
    const tnl_guests *guests = guests_of(channel->handshake->config);
    guest->step = VERIFYING;
    return tnl_pass_check_init(&guest->job, guest->job_memory, sizeof guest->job_memory,
                               &guest->pass, guests->issuers, guests->issuer_count);
}

static void seal_refusal(tnl_channel *channel, tnl_status cause)
{
    channel->exchange.message[0] = tnl_cause_byte(cause);
    tnl_seal_pass_message(channel, channel->exchange.index + 1U, 1);
}

static tnl_status verify(tnl_channel *channel, visit *guest)
{
    tnl_handshake *handshake = channel->handshake;
    tnl_status status = tnl_pass_check_work(guest->job, 1);
    if (status == TNL_OK) {
        status = judge(handshake, &guest->pass);
    }
    if (status != TNL_OK) {
        return status == TNL_AGAIN ? TNL_OK : status;
    }
    seal_refusal(channel, TNL_ERR_PASS_DECLINED); /* now, since a refusal erases the keys */
    guest->step = DECIDING;
    handshake->step = hand_back;
    handshake->next = TNL_NEXT_AUTHORIZE;
    return TNL_OK;
}

/* The channel then admits its peer as ever, and hands us the payload of its last message. But the
 * pass may have ended while the application decided. */
static tnl_status ask_for_admission(tnl_channel *channel, visit *guest)
{
    tnl_handshake *handshake = channel->handshake;
    tnl_status status = review(guests_of(handshake->config), &guest->pass.terms);
    if (status != TNL_OK) {
        return status;
    }
    guest->step = ADMITTING;
    handshake->result = guest->limits;
    handshake->result_size = TNL_LIMITS_SIZE;
    handshake->step = hand_back;
    tnl_await_write(handshake, TNL_TAG_SIZE, true);
    return TNL_OK;
}

static tnl_status seal_admission(tnl_channel *channel, visit *guest)
{
    tnl_handshake *handshake = channel->handshake;
    stay *session = tnl_feature_session(channel, &tnl_feature_guests);
    session->is_guest = true;
    tnl_copy(&session->terms, &guest->pass.terms, sizeof session->terms);
    tnl_copy(channel->exchange.message, handshake->payload, handshake->payload_size);
    tnl_seal_pass_message(channel, channel->exchange.index, handshake->payload_size);
    guest->step = ADMITTED;
    handshake->next = TNL_NEXT_DONE;
    return TNL_OK;
}

/* The hooks. */

static bool serve(tnl_channel *channel, void *argument)
{
    static tnl_status (*const steps[])(tnl_channel *, visit *) = {
        [ASKED] = write_request,        [REQUESTING] = send_request,  [GATHERING] = read_piece,
        [ANSWERING] = answer_piece,     [STARTING] = start_check,     [VERIFYING] = verify,
        [DECIDING] = ask_for_admission, [ADMITTING] = seal_admission,
    };
    visit *guest = visit_of(channel);
    if (guest == NULL || guest->step == ADMITTED ||
        (guest->step == ADMITTING && channel->handshake->next == TNL_NEXT_WRITE)) {
        return false;
    }
    tnl_status status = steps[guest->step](channel, guest);
    if (status <= TNL_ERR_PASS_MISSING) {
        seal_refusal(channel, status);
    }
    *(tnl_status *)argument = status;
    return true;
}

/* Sends the sealed refusal in place of a notice, and keeps it in case the last piece comes again.
 */
static bool refuse(tnl_channel *channel, void *argument)
{
    tnl_exchange *exchange = &channel->exchange;
    tnl_status error = *(tnl_status *)argument;
    const visit *guest = visit_of(channel);
    if (guest == NULL || guest->step < STARTING || guest->step > DECIDING) {
        return false;
    }
    uint8_t index = (uint8_t)(exchange->index + 1);
    channel->counts[TNL_COUNT_FAILED]++;
    channel->error = (int8_t)error;
    tnl_exchange_move(channel, TNL_ON_REFUSAL);
    exchange->refusal = TNL_NOTICE_REFUSED;
    exchange->index = index;
    exchange->due = true;
    return true;
}

static bool is_answered(const tnl_channel *channel, unsigned index)
{
    bool has_workspace = channel->handshake->config != NULL; /* where a refusal lies */
    unsigned stages = TNL_STAGE_WAITING | TNL_STAGE_FINISHED;
    return index + 1 == channel->exchange.index &&
           tnl_exchange_is(channel, has_workspace ? stages | TNL_STAGE_REFUSED : stages);
}

static tnl_status take_piece(tnl_channel *channel)
{
    tnl_exchange *exchange = &channel->exchange;
    const tnl_receiver *receiver = &channel->receiver;
    unsigned index = receiver->packet[0] - (unsigned)TNL_PACKET_HANDSHAKE;
    uint32_t id = tnl_load(receiver->packet + 1, TNL_ID_SIZE);
    if (receiver->size != TNL_HEADER_SIZE + TNL_SEALED_PIECE_SIZE) {
        return tnl_drop(TNL_COUNT_MALFORMED);
    }
    if (id != exchange->id || tnl_exchange_is(channel, TNL_STAGE_IDLE)) {
        if (!channel->session.open || id != channel->session_id) {
            tnl_channel_notify(channel, id, TNL_NOTICE_UNKNOWN);
        }
        return tnl_drop(TNL_COUNT_UNEXPECTED);
    }
    if (is_answered(channel, index)) {
        exchange->due = true;
        return TNL_OK;
    }
    if (tnl_exchange_is(channel, TNL_STAGE_REFUSED) && exchange->index == 0) { /* by a notice */
        tnl_channel_notify(channel, id, exchange->refusal);
    }
    unsigned awaited =
        exchange->index < TNL_FIRST_PIECE_INDEX ? TNL_FIRST_PIECE_INDEX : exchange->index + 1U;
    if (visit_of(channel) == NULL || !tnl_exchange_is(channel, TNL_STAGE_WAITING) ||
        index != awaited) {
        return tnl_drop(TNL_COUNT_UNEXPECTED);
    }
    return tnl_take_pass_packet(channel);
}

static bool take_packet(tnl_channel *channel, void *status)
{
    unsigned type = channel->receiver.packet[0];
    if (tnl_is_pass_packet(type)) {
        *(tnl_status *)status = take_piece(channel);
        return true;
    }
    /* The exchange waits, and would take the message that follows the handshake's last. */
    if (visit_of(channel) != NULL &&
        type == TNL_PACKET_HANDSHAKE + (unsigned)channel->handshake->config->suite->messages &&
        !tnl_is_hello(type)) {
        *(tnl_status *)status = tnl_drop(TNL_COUNT_UNEXPECTED);
        return true;
    }
    return false;
}

/* A guest is offered nothing that could outlast its pass. */
static bool limit_offer(tnl_channel *channel, void *features)
{
    if (visit_of(channel) == NULL) {
        return false;
    }
    *(uint8_t *)features &= TNL_FEATURE_RECOVERY;
    return true;
}

/* The guest is told once, and nothing waits for that to arrive. */
static bool end_with_pass(tnl_channel *channel, void *argument)
{
    const tnl_terms *terms = tnl_channel_terms(channel);
    if (terms == NULL) {
        return false;
    }
    tnl_status status = review(guests_of(channel->config), terms);
    if (status != TNL_OK) {
        if (!channel->closed) {
            channel->sender.packet[TNL_RECORD_BODY] = tnl_cause_byte(status);
            tnl_channel_seal(channel, TNL_KIND_PASS_ENDED, 1);
            tnl_wipe_stack();
        }
        tnl_session_lose(channel, status);
    }
    uint32_t *sleep_ms = argument;
    *sleep_ms = *sleep_ms < REVIEW_MS ? *sleep_ms : REVIEW_MS;
    return false;
}

static bool accepts(const tnl_config *config, const void *settings)
{
    return !tnl_is_initiator(config) && settings != NULL;
}

const tnl_feature_kind tnl_feature_guests = {
    .sizes = {.session = TNL_PRIVATE_GUEST_SESSION, .workspace = TNL_PRIVATE_GUEST_WORKSPACE},
    .accepts = accepts,
    .hooks = {[TNL_HOOK_OFFER] = limit_offer,
              [TNL_HOOK_SERVE] = serve,
              [TNL_HOOK_FAILURE] = refuse,
              [TNL_HOOK_PACKET] = take_packet,
              [TNL_HOOK_POLL] = end_with_pass},
};

/* The API. */

/* Only a suite's own handshake is at its last message but one. */
static bool can_ask(const tnl_channel *channel)
{
    const tnl_config *config = channel->handshake->config;
    const tnl_exchange *exchange = &channel->exchange;
    return config->suite->key_size == TNL_PASS_KEY_SIZE && !config->suite->single_attempt &&
           !config->private_first_release && !exchange->wake &&
           exchange->index + 2U == config->suite->messages &&
           exchange->capacity >= TNL_SEALED_PIECE_SIZE;
}

tnl_status tnl_channel_ask_for_pass(tnl_channel *channel)
{
    if (!takes_guests(channel->config) || channel->handshake->next != TNL_NEXT_AUTHORIZE ||
        visit_of(channel) != NULL) {
        return TNL_ERR_STATE;
    }
    bool asks = can_ask(channel);
    if (asks) {
        visit *guest = tnl_feature_workspace(channel, &tnl_feature_guests);
        guest->attempt = channel->handshake->attempt;
        guest->step = ASKED;
    }
    return tnl_channel_authorize(channel, asks);
}

const tnl_pass *tnl_channel_candidate_pass(const tnl_channel *channel)
{
    const visit *guest = visit_of(channel);
    return guest != NULL && channel->handshake->next == TNL_NEXT_AUTHORIZE ? &guest->pass : NULL;
}

const tnl_terms *tnl_channel_terms(const tnl_channel *channel)
{
    if (!channel->session.open || !takes_guests(channel->config)) {
        return NULL;
    }
    const stay *session = tnl_feature_session(channel, &tnl_feature_guests);
    return session->is_guest ? &session->terms : NULL;
}
