/* Scenarios for two channels, with every call that meets a secret watched. */
#include "base/bytes.h"
#include "base/secret.h"
#include "channel/channel.h"
#include "parties.h"
#include "resumption/ticket.h"
#include "tinlatch/guests.h"

enum { MTU = 600, UNLIMITED = 0x7FFF };

static uint8_t message[MESSAGE_SIZE];
static unsigned delivered;
/* Counts down with each packet. The one that ends it arrives with one bit wrong. */
static unsigned until_damage;
/* Unless NULL, it answers in place of accepting. A pointer that the compiler cannot see through, so
 * that only its scenario links it. */
static tnl_status (*volatile ask_for_pass)(tnl_channel *channel);
/* Likewise, it answers any other request. */
static void (*volatile use_store)(tnl_channel *channel);

static NOINLINE void input(party *receiver, const uint8_t *packet, size_t size)
{
    WATCH("input", tnl_channel_input(receiver->channel, packet, size, NULL, 0));
}

static NOINLINE void output(party *sender, party *receiver)
{
    static uint8_t packet[MTU];
    static size_t size;
    WATCH("output", size = tnl_channel_output(sender->channel, packet, sizeof packet, 0));
#ifdef TNL_CHECK_SECRETS
    show_memory("a packet", packet, size);
#endif
    if (until_damage > 0) {
        packet[size - 1] ^= until_damage == 1;
        until_damage--;
    }
    input(receiver, packet, size);
}

static NOINLINE void receive(party *self)
{
    static uint8_t received[MESSAGE_SIZE];
    static size_t size;
    static tnl_status status;
    WATCH("recv", status = tnl_channel_recv(self->channel, received, sizeof received, &size, NULL));
    if (status == TNL_END) {
        tnl_channel_close(self->channel);
    } else {
        EXPECT(size == sizeof message && tnl_equal(received, message, size));
        delivered++;
    }
}

static tnl_poll *poll(const party *self)
{
    static tnl_poll result;
    tnl_channel_poll(self->channel, &result, 0);
    return &result;
}

/* Meets one want, if there is any. */
static NOINLINE bool serve(party *self, party *other)
{
    const tnl_poll *state = poll(self);
    unsigned wants = state->wants;
    if (state->error != TNL_OK) {
        wants &= ~(unsigned)TNL_WANT_WORK; /* it would only precompute the next secrets */
    }
    if (wants & TNL_WANT_OUTPUT) {
        output(self, other);
    } else if (wants & TNL_WANT_RECV) {
        receive(self);
    } else if ((wants & TNL_WANT_AUTHORIZE) && ask_for_pass != NULL) {
        ask_for_pass(self->channel);
    } else if (wants & TNL_WANT_AUTHORIZE) {
        tnl_channel_authorize(self->channel, true);
    } else if (wants & TNL_WANT_REQUEST) {
        WATCH("a store's answer", use_store(self->channel));
    } else if (wants & TNL_WANT_PASSWORD) {
        WATCH("password", tnl_channel_password(self->channel, STRETCHED_PASSWORD));
    } else if (wants & TNL_WANT_WORK) {
        WATCH("work", tnl_channel_work(self->channel, UNLIMITED));
    }
    return wants != 0;
}

/* No time passes, so nothing is sent twice and no handshake is tried again. */
static void settle(void)
{
    while (outcome() == 0 && (serve(&parties[0], &parties[1]) || serve(&parties[1], &parties[0]))) {
    }
}

static bool both_are(unsigned state)
{
    return poll(&parties[0])->state == state && poll(&parties[1])->state == state;
}

static uint8_t view[MEMORY_SIZE];

static void hide(const party *self, const void *start, const void *end)
{
    tnl_wipe(view + ((const uint8_t *)start - self->memory.bytes),
             (size_t)((const uint8_t *)end - (const uint8_t *)start));
}

enum { WIPED, WITHOUT_SESSION, IN_SESSION };

/* Shows all of both channels' memory, except what may differ with the secrets at this stage. */
static void show_channels(const char *label, unsigned stage)
{
    for (party *self = parties; self != parties + 2; self++) {
        const tnl_channel *channel = self->channel;
        const tnl_suite *suite = self->config.suite;
        size_t size = tnl_channel_size(&self->config);
        tnl_copy(view, self->memory.bytes, size);
        const uint8_t *slots = channel->outbox.window.slots;
        hide(self, channel->peer_key, channel->peer_key + suite->key_size);
        if (stage != WIPED) {
            hide(self, slots, channel->receiver.packet); /* the application's messages */
#ifndef TNL_CHECK_SECRETS
            /* Only valgrind can tell a packet's public bytes from secret ones. */
            hide(self, channel->receiver.packet, self->memory.bytes + size);
#endif
        }
        if (stage == IN_SESSION) {
            hide(self, channel->keys->binding, channel->keys->binding + TNL_BINDING_SIZE);
            hide(self, &channel->keys->records.send, &channel->keys->records.send + 1);
            hide(self, &channel->keys->records.receive, &channel->keys->records.receive + 1);
        }
        show_memory(label, view, size);
    }
}

static void start(void)
{
    delivered = 0;
    until_damage = 0;
    make_secret(message, sizeof message);
    for (party *self = parties; self != parties + 2; self++) {
        EXPECT(tnl_channel_init(&self->channel, &self->memory, MEMORY_SIZE, &self->config) ==
               TNL_OK);
        EXPECT(outcome() == 0 && tnl_channel_start(self->channel) == TNL_OK);
    }
}

static NOINLINE void send(party *self, bool confirmed)
{
    static tnl_status status;
    WATCH("send",
          status = confirmed ? tnl_channel_send(self->channel, message, MESSAGE_SIZE, NULL)
                             : tnl_channel_send_unconfirmed(self->channel, message, MESSAGE_SIZE));
    EXPECT(status == TNL_OK);
    settle();
}

static void open_session(void)
{
    start();
    if (parties[0].config.early_data) {
        tnl_declassify(message, sizeof message); /* like any message, it may stay until a wipe */
        send(&parties[0], true);
        EXPECT(delivered == 1);
        make_secret(message, sizeof message);
    }
    settle();
    EXPECT(both_are(TNL_OPEN));
    show_channels("a channel after its handshake", IN_SESSION);
}

static NOINLINE void wipe(void)
{
    for (party *self = parties; self != parties + 2; self++) {
        WATCH("wipe", tnl_channel_wipe(self->channel));
    }
    show_channels("a channel after its wipe", WIPED);
}

static bool is_renewed(void)
{
    return tnl_channel_count(parties[0].channel, TNL_COUNT_RENEWED) == 1 &&
           tnl_channel_count(parties[1].channel, TNL_COUNT_RENEWED) == 1;
}

void scenario_life(void)
{
    static tnl_cipher_key first_key;
    open_session();
    tnl_copy(&first_key, &parties[0].channel->keys->records.send, sizeof first_key);

    until_damage = 1;
    send(&parties[0], false);
    EXPECT(tnl_channel_count(parties[1].channel, TNL_COUNT_FORGED) == 1);
    show_channels("a channel after a forgery", IN_SESSION);

    send(&parties[1], true);
    while (outcome() == 0 && !is_renewed()) {
        send(&parties[0], false);
    }
    EXPECT(delivered > 10);
    EXPECT(!tnl_equal((const uint8_t *)&first_key,
                      (const uint8_t *)&parties[0].channel->keys->records.send, TNL_SECRET_SIZE));
    show_channels("a channel after a rekey", IN_SESSION);

    tnl_channel_close(parties[0].channel);
    settle();
    /* A closed session lingers until the timeout, to acknowledge the peer's close again. */
    for (party *self = parties; self != parties + 2; self++) {
        static tnl_poll later;
        tnl_channel_poll(self->channel, &later, UINT32_C(1) << 20);
        EXPECT(later.state == TNL_CLOSED);
    }
    show_channels("a closed channel", WITHOUT_SESSION);
    wipe();
}

void scenario_refresh(void)
{
    open_session();
    EXPECT(tnl_channel_refresh(parties[0].channel) == TNL_OK);
    settle();
    EXPECT(is_renewed());
    show_channels("a channel after a refresh", IN_SESSION);
    wipe();
}

/* The initiator's last message is damaged, so both sides have computed all of their secrets. */
void scenario_failure(void)
{
    start();
    until_damage = parties[0].config.suite->messages - 1U;
    settle();
    EXPECT(poll(&parties[1])->error == TNL_ERR_AUTH && poll(&parties[0])->error < 0);
    show_channels("a channel after a failed handshake", WITHOUT_SESSION);
    wipe();
}

/* No pass can be signed for a key that differs in each run. But its pieces, their answers and the
 * verdict are sealed and opened all the same. */
void scenario_guest(void)
{
    static const uint8_t junk[TNL_PASS_MAX_SIZE];
    static const tnl_shown_pass shown = {junk, sizeof junk};
    static const tnl_guests guests;
    static const tnl_feature features[] = {{&tnl_feature_pass, &shown, NULL},
                                           {&tnl_feature_guests, &guests, NULL}};
    parties[0].config.features = &features[0];
    parties[0].config.send_key = true;
    parties[1].config.features = &features[1];
    parties[1].config.authorize = true;
    ask_for_pass = tnl_channel_ask_for_pass;
    start();
    settle();
    ask_for_pass = NULL;
    EXPECT(poll(&parties[0])->error == TNL_ERR_PASS_FORM);
    EXPECT(poll(&parties[1])->error == TNL_ERR_PASS_FORM);
    show_channels("a channel after a refused pass", WITHOUT_SESSION);
    wipe();
}

static tnl_ticket stores[2];

static void answer_from_stores(tnl_channel *channel)
{
    static tnl_resumption_request request;
    if (channel->initiator) {
        tnl_copy(&stores[0], tnl_channel_resumption(channel), TNL_RESUMPTION_SIZE);
        tnl_channel_resumption_stored(channel, true);
    } else if (tnl_channel_resumption_request(channel, &request) && request.resumption == NULL) {
        tnl_channel_resumption_found(channel, request.serial, (const uint8_t *)&stores[1],
                                     parties[0].public_key, false);
    } else {
        tnl_copy(&stores[1], request.resumption, TNL_RESUMPTION_SIZE);
        tnl_channel_resumption_written(channel, request.serial, true);
    }
    tnl_wipe(&request, sizeof request);
}

/* Boots both sides again, and wakes with a message. The given packet is damaged. */
static NOINLINE void wake(unsigned damaged)
{
    start();
    until_damage = damaged;
    tnl_channel_init(&parties[0].channel, &parties[0].memory, MEMORY_SIZE, &parties[0].config);
    WATCH("wake", tnl_channel_wake(parties[0].channel, (const uint8_t *)&stores[0]));
    tnl_declassify(message, sizeof message);
    tnl_channel_send(parties[0].channel, message, MESSAGE_SIZE, NULL);
    while (outcome() == 0 && tnl_channel_wake_outcome(parties[0].channel) == TNL_WAKE_PENDING) {
        EXPECT(serve(&parties[0], &parties[1]) || serve(&parties[1], &parties[0]));
    }
}

/* A wake's connection id is hashed from secrets, and only valgrind knows that it is public. */
static void show_woken_channels(const char *label)
{
#ifdef TNL_CHECK_SECRETS
    show_channels(label, IN_SESSION);
#else
    (void)label;
#endif
}

/* A ticket is issued. Then a wake is damaged, and a reply, and at last neither. */
void scenario_wake(void)
{
    static const tnl_feature features[] = {{.kind = &tnl_feature_resumption_initiator},
                                           {.kind = &tnl_feature_resumption_responder}};
    static tnl_strobe_xoodoo unused;
    for (size_t side = 0; side < 2; side++) {
        parties[side].config.features = &features[side];
        parties[side].config.early_data = true;
    }
    use_store = answer_from_stores;
    start();
    settle();
    EXPECT(tnl_equal((const uint8_t *)&stores[0], (const uint8_t *)&stores[1], sizeof *stores));
    /* What a record has carried counts as public, so both get the responder's own copy. */
    tnl_ticket_step(&stores[1], &unused);
    tnl_copy(&stores[0], &stores[1], sizeof *stores);

#ifdef TNL_CHECK_SECRETS /* the refusal leaves the connection id on the stack */
    wake(1);
    EXPECT(tnl_channel_wake_outcome(parties[0].channel) == TNL_WAKE_REFUSED && delivered == 0);
    show_channels("a channel after a refused wake", WITHOUT_SESSION);
#endif
    wake(2);
    EXPECT(tnl_channel_wake_outcome(parties[0].channel) == TNL_WAKE_REFUSED && delivered == 1);
    show_woken_channels("a channel after a false reply");
    wake(0);
    EXPECT(both_are(TNL_OPEN) && tnl_channel_is_resumed(parties[1].channel) && delivered == 1);
    show_woken_channels("a channel after a wake");
}

/* In the middle of a multiplication, the stack does hold secrets. */
static NOINLINE tnl_status abandon(tnl_channel *channel)
{
    tnl_status status = TNL_AGAIN;
    for (unsigned unit = 0; unit < 12; unit++) {
        status = tnl_channel_work(channel, 1);
    }
    tnl_channel_wipe(channel);
    return status;
}

void scenario_cancel(void)
{
    static tnl_status status;
    start();
    WATCH("a wipe in the middle of work", status = abandon(parties[1].channel));
    EXPECT(status == TNL_AGAIN);
    wipe();
}
