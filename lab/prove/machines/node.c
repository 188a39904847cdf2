#include "node.h"

#include <stdlib.h>
#include <string.h>

#include "channel/renew.h"
#include "tinlatch/password.h"
#include "tinlatch/primitives.h"
#include "tinlatch/resumption.h"
#include "watch.h"

enum { KEY_SIZE = 32, MAX_MESSAGE = 8, MTU = 200, CHANNEL_SIZE = 2304 };

/* Every node is loaded here for a call, so the pointers within it stay right. */
static struct {
    uint8_t memory[CHANNEL_SIZE];
    tnl_channel *channel;
    tnl_config config;
    tnl_peer peer;
    tnl_guard guard;
    uint32_t now, seed, draws, last_sent;
    uint8_t durable_count, count_to_write;
} node;

static const uint8_t secret_keys[2][KEY_SIZE] = {{1, 2, 3}, {4, 5, 6}};
/* Version 1, two passes and 19 MiB; the salt and the stretched password are zeros. */
static const uint8_t password_record[TNL_PASSWORD_RECORD_SIZE] = {1, 2, 0x00, 0x4C};
static const uint8_t stretched_password[TNL_STRETCHED_SIZE];

int public_key_of(int kind)
{
    static int keys[2];
    if (keys[kind % 2] == 0) {
        uint8_t key[KEY_SIZE];
        require(tnl_julia_public_key(key, secret_keys[kind % 2]) == TNL_OK, "a key is unusable");
        keys[kind % 2] = number_of(key, sizeof key);
    }
    return keys[kind % 2];
}

int torn(int ticket)
{
    uint8_t bytes[TNL_RESUMPTION_SIZE];
    memcpy(bytes, bytes_of(ticket), sizeof bytes);
    memset(bytes + sizeof bytes / 2, 0xFF, sizeof bytes / 2);
    return number_of(bytes, sizeof bytes);
}

int setting(const char *name)
{
    const char *text = getenv(name);
    return text != NULL ? (int)strtol(text, NULL, 10) : 0;
}

/* Nothing here guesses, so a source need only never repeat. */
static bool draw(void *context, uint8_t *out, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++) {
        const uint32_t bytes[] = {node.seed, node.draws, node.draws >> 8, (uint32_t)i};
        out[i] = (uint8_t)bytes[i % 4];
    }
    node.draws++;
    return true;
}

/* Every write is slow, so that the power can fail before it and after it. */
static tnl_status store_count(void *context, uint8_t failures)
{
    (void)context;
    node.count_to_write = failures;
    return failures == node.durable_count ? TNL_OK : TNL_AGAIN;
}

static void configure(tnl_config *config, int kind, int stored)
{
    static const tnl_guard_config policy = {.store = store_count};
    static const tnl_resumption_settings life = {.wakes = TICKET_LIFE};
    static const tnl_feature features[] = {{&tnl_feature_resumption_initiator, NULL, NULL},
                                           {&tnl_feature_resumption_responder, &life, NULL}};
    config->role = kind % 2 == 0 ? TNL_INITIATOR : TNL_RESPONDER;
    config->link = &tnl_link_datagram;
    config->max_message = MAX_MESSAGE;
    config->random = draw;
    config->secret_key = secret_keys[kind % 2];
    config->public_key = bytes_of(public_key_of(kind));
    if (kind == PAIRING_DEVICE) {
        node.durable_count = (uint8_t)stored;
        tnl_guard_init(&node.guard, &policy, node.durable_count);
        config->guard = &node.guard;
        config->password_record = password_record;
    }
    if (kind == PAIRING_CLIENT || kind == PAIRING_DEVICE) {
        config->suite = &tnl_suite_cpace_pairing;
        return;
    }
    config->suite = &tnl_suite_julia;
    config->combs = &tnl_julia_combs;
    config->peers = &node.peer;
    config->peer_count = 1;
    if (kind == SLEEPER || kind == GATEWAY) {
        config->features = &features[kind % 2];
        config->early_data = true;
        stored = public_key_of(kind + 1);
    }
    node.peer.public_key = bytes_of(stored);
}

static void describe_request(outcome *seen)
{
    const tnl_channel *channel = node.channel;
    tnl_resumption_request request;
    seen->request = tnl_channel_request(channel);
    if (seen->request == TNL_REQUEST_AUTHORIZE) {
        seen->subject = number_of(tnl_channel_candidate(channel), KEY_SIZE);
    } else if (seen->request == TNL_REQUEST_STORAGE) {
        seen->subject = node.count_to_write;
    } else if (seen->request == TNL_REQUEST_STORE_RESUMPTION) {
        seen->subject = number_of(tnl_channel_resumption(channel), TNL_RESUMPTION_SIZE);
    } else if (tnl_channel_resumption_request(channel, &request)) {
        seen->ticket_id = number_of(request.id, TNL_RESUMPTION_ID_SIZE);
        seen->counter = request.counter;
        if (request.resumption != NULL) {
            seen->subject = number_of(request.resumption, TNL_RESUMPTION_SIZE);
        }
    }
}

/* Polls the node, and numbers what it has become. */
static int conclude(outcome *seen)
{
    tnl_channel *channel = node.channel;
    const tnl_records *records = &channel->keys->records;
    tnl_poll poll;
    if (node.config.guard != NULL) {
        tnl_guard_poll(&node.guard, NULL, node.now);
    }
    do {
        tnl_channel_poll(channel, &poll, node.now);
    } while (poll.sleep_ms == 0 && poll.wants == 0);
    seen->state = poll.state;
    seen->wants = poll.wants;
    seen->error = poll.error;
    seen->sleep = poll.sleep_ms == TNL_FOREVER ? INT32_MAX : (int)poll.sleep_ms;
    seen->sessions = (int)poll.session;
    seen->delivery = tnl_channel_outcome(channel, node.last_sent);
    seen->more = tnl_channel_more(channel);
    seen->resumed = tnl_channel_is_resumed(channel);
    seen->send_key = number_of(&records->send, sizeof records->send);
    seen->receive_key = number_of(&records->receive, sizeof records->receive);
    seen->changing = tnl_is_renewing(channel) || channel->session.wanted != 0;
    seen->key_stream = take_key_stream();
    describe_request(seen);

    /* Statistics and a packet that has been dealt with would only tell equal states apart. */
    memset(channel->counts, 0, sizeof channel->counts);
    memset(channel->receiver.packet, 0, channel->receiver.capacity);
    channel->receiver.size = 0;
    seen->memory = number_of(&node, sizeof node);
    return number_of(seen, sizeof *seen);
}

const outcome *node_boot(int kind, int seed, int stored)
{
    outcome seen = {0};
    memset(&node, 0, sizeof node);
    node.seed = (uint32_t)seed;
    configure(&node.config, kind, stored);
    tnl_status status =
        tnl_channel_init(&node.channel, node.memory, sizeof node.memory, &node.config);
    if (status == TNL_OK) {
        status = kind == SLEEPER ? tnl_channel_wake(node.channel, bytes_of(stored))
                                 : tnl_channel_start(node.channel);
    }
    require(status == TNL_OK, "a node cannot start");
    return bytes_of(conclude(&seen));
}

static void work(tnl_channel *channel)
{
    unsigned stage = channel->exchange.stage;
    bool rekeying = channel->session.rekey != TNL_REKEY_NONE;
    while (tnl_channel_work(channel, 1) == TNL_AGAIN && !rekeying &&
           channel->exchange.stage == stage && !has_key_stream()) {
    }
}

static tnl_status answer(tnl_channel *channel, int argument)
{
    tnl_resumption_request request;
    tnl_channel_resumption_request(channel, &request);
    switch (tnl_channel_request(channel)) {
    case TNL_REQUEST_PASSWORD:
        return tnl_channel_password(channel, stretched_password);
    case TNL_REQUEST_AUTHORIZE:
        return tnl_channel_authorize(channel, argument != 0);
    case TNL_REQUEST_STORAGE:
        node.durable_count = node.count_to_write;
        return tnl_channel_resume(channel);
    case TNL_REQUEST_STORE_RESUMPTION:
        return tnl_channel_resumption_stored(channel, argument != 0);
    case TNL_REQUEST_FIND_RESUMPTION:
        return tnl_channel_resumption_found(channel, request.serial, bytes_of(argument),
                                            node.peer.public_key, false);
    default:
        return tnl_channel_resumption_written(channel, request.serial, argument != 0);
    }
}

static void give_packet(outcome *seen)
{
    uint8_t packet[MTU];
    size_t size = tnl_channel_output(node.channel, packet, sizeof packet, node.now);
    if (size != 0) {
        seen->result = number_of(packet, size);
        seen->packet_type = packet[0];
        seen->connection = number_of(packet + 1, TNL_ID_SIZE);
    }
}

static void perform(outcome *seen, int verb, int argument)
{
    tnl_channel *channel = node.channel;
    uint8_t message[MAX_MESSAGE] = {(uint8_t)argument};
    size_t size = 0;
    switch (verb) {
    case PASS:
        node.now += (uint32_t)argument;
        break;
    case INPUT:
        tnl_channel_input(channel, bytes_of(argument), size_of(argument), NULL, node.now);
        break;
    case OUTPUT:
        give_packet(seen);
        break;
    case WORK:
        work(channel);
        break;
    case SEND:
        require(tnl_channel_send(channel, message, 1, &node.last_sent) == TNL_OK,
                "a message is refused");
        break;
    case RECV:
        tnl_channel_recv(channel, message, sizeof message, &size, NULL);
        seen->result = size == 1 ? message[0] : 0;
        break;
    case ANSWER:
        require(answer(channel, argument) >= TNL_OK, "an answer is refused");
        break;
    case REFRESH:
        tnl_channel_refresh(channel);
        break;
    case WEAR_KEY:
        tnl_renewal_want(channel, TNL_KIND_REKEY);
        break;
    default:
        tnl_guard_open_pairing(&node.guard, TNL_FOREVER);
    }
}

/* A search makes the same call from many states of the other nodes, and it is computed once. */
const outcome *node_call(int memory, int verb, int argument)
{
    const int call[] = {memory, verb, argument};
    int *known = note_of(number_of(call, sizeof call));
    if (*known == 0) {
        outcome seen = {0};
        memcpy(&node, bytes_of(memory), sizeof node);
        perform(&seen, verb, argument);
        *known = conclude(&seen);
    }
    return bytes_of(*known);
}
