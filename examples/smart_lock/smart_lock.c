/* A door lock that pairs from a setup code, and serves three phones at once on one radio. The first
 * to pair is its owner, who can let guests in by their passes. README.md has its messages. */
#include <tinlatch/endpoint.h>
#include <tinlatch/password.h>
#include <tinlatch/primitives.h>

#include "board.h"
#include "guests.h"
#include "keys.h" /* the setup code's record, from `tinlatch provision` */
#include "line.h"
#include "radio.h"
#include "storage.h"

#ifndef TAKES_GUESTS
#define TAKES_GUESTS 1
#endif

/* Inlined, a function's variables would lie on the stack under a handshake too. */
#define APART __attribute__((noinline))

enum { SESSIONS = 3, KEY_SIZE = 32 };
enum { CHALLENGE_MS = 5000, PAIRING_MS = 120000, LONGEST_SLEEP_MS = 3600000 };

/* The store's keys. Pins are numbered from the owner's, and six ids fit a message. A later
 * layout of the values has its version under LAYOUT, in one byte; version 1 has nothing there. */
enum { OWNER, PINS = 6, LAYOUT = 252, SECRET_KEY = 254, FAILURES = 255 };
enum { GUEST = PINS, NO_PIN };

static uint8_t secret_key[KEY_SIZE], public_key[KEY_SIZE];
static uint8_t callers_key[KEY_SIZE]; /* A copy for the handshake: the store moves its values. */
static const tnl_peer caller = {.public_key = callers_key};
static struct {
    uint8_t id[ID_SIZE];
    uint32_t issued_ms;
    bool live;
} challenges[GUEST + 1];
static uint32_t latest_guest;
static bool unlocked;

static tnl_status store_failures(void *context, uint8_t failures)
{
    (void)context;
    return store_put(&board_flash, FAILURES, &failures, 1) ? TNL_OK : TNL_ERR_STORAGE;
}

static const tnl_guard_config guard_config = {.store = store_failures};
static tnl_guard guard;
static const tnl_config pairing = {
    .suite = &tnl_suite_cpace_pairing,
    .role = TNL_RESPONDER,
    .public_key = public_key,
    .random = board_random,
    .link = &tnl_link_datagram,
    .password_record = device_password_record,
    .guard = &guard,
    .features = TAKES_GUESTS ? &guests_feature : NULL, /* All offers name the same. */
};
static const tnl_config pinned = {
    .suite = &tnl_suite_julia,
    .role = TNL_RESPONDER,
    .authorize = TAKES_GUESTS,
    .lookup = true,
    .secret_key = secret_key,
    .public_key = public_key,
    .random = board_random,
    .link = &tnl_link_datagram,
    .features = TAKES_GUESTS ? &guests_feature : NULL,
};
static const tnl_offer offers[] = {{.config = &pairing}, {.config = &pinned}};
static const tnl_endpoint_config config = {
    .offers = offers,
    .offer_count = 2,
    .sessions = SESSIONS,
    .address_size = RADIO_ADDRESS_SIZE,
};
static uint8_t endpoint_memory[TNL_ENDPOINT_SIZE(JULIA, CPACE_PAIRING, SESSIONS, 1, MAX_MESSAGE, 1,
                                                 RADIO_ADDRESS_SIZE) +
                               TAKES_GUESTS * TNL_GUESTS_ENDPOINT_SIZE(SESSIONS, 1)];
static tnl_endpoint *endpoint;

/* Pins. No two have the same id, which is the start of the key. */

static const uint8_t *pin_at(unsigned number)
{
    return number < PINS ? (const uint8_t *)store_get(&board_flash, number, KEY_SIZE) : NULL;
}

/* The pin whose key starts like this; or for NULL, the first that is free. */
static unsigned find_pin(const uint8_t *key, size_t size)
{
    for (unsigned number = OWNER; number < PINS; number++) {
        const uint8_t *stored = pin_at(number);
        if (key ? stored && same(stored, key, size) : !stored) {
            return number;
        }
    }
    return NO_PIN;
}

static bool add_pin(const uint8_t *key)
{
    if (find_pin(key, ID_SIZE) != NO_PIN) {
        return find_pin(key, KEY_SIZE) != NO_PIN;
    }
    unsigned number = find_pin(NULL, 0);
    return number != NO_PIN && store_put(&board_flash, number, key, KEY_SIZE);
}

/* A guest gives way to a caller that needs its place, so that it cannot keep the owner out. */
static void make_room_for(const uint8_t *key)
{
    uint32_t callers[SESSIONS];
    size_t count = tnl_endpoint_sessions(endpoint, callers, SESSIONS);
    for (size_t i = 0; i < count; i++) {
        const tnl_channel *channel = tnl_endpoint_channel(endpoint, callers[i]);
        const uint8_t *peer = channel ? tnl_channel_peer(channel) : NULL;
        if (!peer || same(peer, key, KEY_SIZE)) {
            return; /* It gets this one's. */
        }
    }
    if (count == SESSIONS) {
        tnl_endpoint_drop(endpoint, latest_guest, true);
    }
}

APART static void answer_request(const tnl_event *event)
{
    tnl_channel *channel = event->channel;
    const uint8_t *candidate = tnl_channel_candidate(channel);
    if (tnl_channel_request(channel) == TNL_REQUEST_LOOKUP) {
        const uint8_t *stored = pin_at(find_pin(candidate, ID_SIZE));
        if (stored) {
            copy(callers_key, stored, KEY_SIZE);
        }
        tnl_channel_offer(channel, &caller, stored ? 1 : 0);
    } else if (event->config == &pairing) { /* It knows the setup code. */
        tnl_channel_authorize(channel, add_pin(candidate));
    } else if (TAKES_GUESTS) {
        if (find_pin(candidate, KEY_SIZE) != NO_PIN || tnl_channel_candidate_pass(channel)) {
            make_room_for(candidate);
            tnl_channel_authorize(channel, true);
        } else {
            tnl_channel_ask_for_pass(channel);
        }
    }
}

/* The number of its pin, GUEST or NO_PIN. */
static unsigned peer_of(const tnl_channel *channel)
{
    if (TAKES_GUESTS && tnl_channel_terms(channel)) {
        return GUEST;
    }
    return find_pin(tnl_channel_peer(channel), KEY_SIZE);
}

/* Only the latest guest stays, so that guests cannot take the owner's place. */
static void drop_the_unwelcome(void)
{
    uint32_t callers[SESSIONS];
    for (size_t i = tnl_endpoint_sessions(endpoint, callers, SESSIONS); i-- > 0;) {
        const tnl_channel *channel = tnl_endpoint_channel(endpoint, callers[i]);
        unsigned who = channel ? peer_of(channel) : NO_PIN;
        if (who == NO_PIN || (who == GUEST && callers[i] != latest_guest)) {
            tnl_endpoint_drop(endpoint, callers[i], true);
        }
    }
}

APART static void welcome(const tnl_event *event)
{
    if (peer_of(event->channel) == GUEST) {
        latest_guest = event->caller;
        challenges[GUEST].live = false;
    }
    drop_the_unwelcome(); /* Its pin may have gone during the handshake. */
}

/* These two return the answer's last word. */

static const char *obey_owner(const line *order, line *answer)
{
    const uint8_t *challenge = challenges[OWNER].live ? challenges[OWNER].id : NULL;
    const char *last_word = TAKES_GUESTS ? guests_obey(order, answer, challenge) : NULL;
    if (last_word) {
        return last_word;
    }
    if (says(order, "pair", NULL)) {
        if (find_pin(NULL, 0) == NO_PIN) {
            return "full";
        }
        if (tnl_guard_unlock(&guard) != TNL_OK) {
            return "failed";
        }
        tnl_guard_open_pairing(&guard, PAIRING_MS);
        return "pairing";
    }
    bool lists = says(order, "pins", NULL);
    for (unsigned number = OWNER; number < PINS; number++) {
        const uint8_t *stored = pin_at(number);
        if (stored && lists) {
            append(answer, number == OWNER ? "pins " : " ", stored);
        } else if (stored && number != OWNER && says(order, "remove ", stored)) {
            tnl_guard_open_pairing(&guard, 0); /* That phone knows the code. */
            return store_remove(&board_flash, number) ? "removed" : "failed";
        }
    }
    return lists ? "" : "refused";
}

static const char *obey(unsigned who, const line *order, line *answer)
{
    if (says(order, "challenge", NULL)) {
        challenges[who].issued_ms = board_millis();
        challenges[who].live = board_random(NULL, challenges[who].id, ID_SIZE);
        if (!challenges[who].live) {
            return "failed";
        }
        append(answer, "challenge ", challenges[who].id);
        return "";
    }
    bool unlocks = challenges[who].live && says(order, "unlock ", challenges[who].id);
    if (unlocks || says(order, "lock", NULL)) {
        challenges[who].live = false;
        unlocked = unlocks;
        board_set_bolt(unlocked);
    } else if (!says(order, "state", NULL)) {
        return who == OWNER ? obey_owner(order, answer) : "refused";
    }
    return unlocked ? "open" : "shut";
}

APART static void serve(const tnl_event *event)
{
    if (tnl_channel_outcome(event->channel, event->confirmed + 1) == TNL_PENDING) {
        return; /* The order waits until the last answer has arrived. */
    }
    line order;
    line answer;
    tnl_status status =
        tnl_channel_recv(event->channel, order.bytes, sizeof order.bytes, &order.size, NULL);
    if (status == TNL_END) {
        tnl_channel_close(event->channel);
    } else if (status == TNL_OK) {
        /* Pairing does not prove that a caller holds the key that it names. */
        unsigned who = peer_of(event->channel);
        bool proven = event->config == &pinned && who != NO_PIN;
        trim(&order);
        answer.size = 0;
        append(&answer, proven ? obey(who, &order, &answer) : "refused", NULL);
        append(&answer, "\n", NULL);
        tnl_channel_send(event->channel, answer.bytes, answer.size, NULL);
        if (who == OWNER) {
            drop_the_unwelcome();
        }
    }
}

/* The loop. */

static bool start(void)
{
    if (store_get(&board_flash, LAYOUT, 1)) {
        return false;
    }
    /* A factory reset. The owner goes last, so that a cut leaves nobody else without one. */
    for (unsigned number = board_button_is_down() ? PINS : 0; number-- > 0;) {
        if (store_failures(NULL, 0) != TNL_OK || !guests_forget() ||
            !store_remove(&board_flash, number)) {
            return false;
        }
    }
    const uint8_t *stored = (const uint8_t *)store_get(&board_flash, SECRET_KEY, KEY_SIZE);
    if (stored) {
        copy(secret_key, stored, KEY_SIZE);
    } else if (!board_random(NULL, secret_key, KEY_SIZE) ||
               !store_put(&board_flash, SECRET_KEY, secret_key, KEY_SIZE)) {
        return false;
    }
    const uint8_t *failures = (const uint8_t *)store_get(&board_flash, FAILURES, 1);
    tnl_guard_init(&guard, &guard_config, failures ? *failures : 0);
    tnl_guard_open_pairing(&guard, pin_at(OWNER) ? 0 : TNL_FOREVER);
    if (tnl_julia_public_key(public_key, secret_key) != TNL_OK) {
        return false;
    }
    if (TAKES_GUESTS) {
        guests_start(public_key);
    }
    return tnl_endpoint_init(&endpoint, endpoint_memory, sizeof endpoint_memory, &config,
                             board_millis()) == TNL_OK;
}

APART static void transmit(const tnl_event *event)
{
    uint8_t address[RADIO_ADDRESS_SIZE];
    uint8_t bytes[RADIO_MTU];
    copy(address, event->address, sizeof address);
    radio_send(address, bytes, tnl_endpoint_output(endpoint, event->caller, bytes, RADIO_MTU));
}

/* Does one thing, and returns how long the lock may then sleep. */
static uint32_t step(void)
{
    uint32_t now = board_millis();
    tnl_guard_poll(&guard, NULL, now);
    if (TAKES_GUESTS) {
        guests_tick();
    }
    for (size_t i = 0; i <= GUEST; i++) {
        challenges[i].live = challenges[i].live && now - challenges[i].issued_ms < CHALLENGE_MS;
    }
    tnl_event event;
    int kind = tnl_endpoint_poll(endpoint, &event, now);
    const radio_packet *packet = NULL;
    if (kind == TNL_EVENT_OUTPUT) {
        transmit(&event);
    } else if (kind == TNL_EVENT_REQUEST) {
        answer_request(&event);
    } else if (kind == TNL_EVENT_READABLE) {
        serve(&event);
    } else if (kind == TNL_EVENT_OPENED) {
        welcome(&event);
    } else if (kind == TNL_EVENT_WORK || kind == TNL_EVENT_NONE) {
        packet = radio_receive();
    }
    if (packet) {
        tnl_endpoint_input(endpoint, 0, packet->address, packet->bytes, packet->size, NULL, now);
    } else if (kind == TNL_EVENT_WORK) {
        tnl_endpoint_work(endpoint, 1);
    } else if (kind == TNL_EVENT_NONE) { /* Challenges must expire before the clock wraps. */
        return event.sleep_ms < LONGEST_SLEEP_MS ? event.sleep_ms : LONGEST_SLEEP_MS;
    }
    return 0;
}

int main(void)
{
    if (!start()) {
        return 1;
    }
    for (;;) {
        board_sleep(step());
    }
}
