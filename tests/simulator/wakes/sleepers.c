/* Devices that wake, report one reading, take what waits, and lose their RAM. */
#include "night.h"
#include "resumption/wake.h"

enum { LONGEST_DAY_MS = 200000, LONGEST_SLEEP_MS = 8000, LINGERING_MS = 4000 };

typedef struct {
    tnl_channel *channel; /* NULL while it sleeps */
    void *memory;
    tnl_config config;
    uint32_t random;
    uint8_t flash[TNL_RESUMPTION_SIZE], old_flash[TNL_RESUMPTION_SIZE];
    uint8_t address[ADDRESS_SIZE];
    uint8_t gateway;
    uint32_t boots_left, alarm, bedtime, write_ends;
    uint32_t ticket, serial;   /* of the reading that is on its way; 0 for none */
    uint32_t counter_in_flash; /* as this boot has stored it; 0 if it has not */
    uint8_t reading[READING_SIZE];
    bool reported, lingers;
    int outcome;
} sleeper;

static sleeper sleepers[SLEEPERS];

void sleepers_release(void)
{
    for (sleeper *self = sleepers; self < sleepers + SLEEPERS; self++) {
        free(self->memory);
        self->memory = NULL;
    }
}

void sleepers_reset(void)
{
    static const tnl_feature resumption = {.kind = &tnl_feature_resumption_initiator};
    sleepers_release();
    for (unsigned who = 0; who < SLEEPERS; who++) {
        sleeper *self = &sleepers[who];
        unsigned key = who == CLONE ? FIRST : who;
        *self = (sleeper){.config = night.shared, .address = {(uint8_t)who}};
        self->config.role = TNL_INITIATOR;
        self->config.secret_key = night.secret_keys[key];
        self->config.public_key = night.public_keys[key];
        self->config.peers = &night.peers[GATEWAY_KEY];
        self->config.peer_count = 1;
        self->config.named = true;
        self->config.random_context = &self->random;
        self->config.boot_counter = who * 1000;
        self->config.features = &resumption;
        self->memory = malloc(tnl_channel_size(&self->config));
    }
}

static void set_alarm(sleeper *self)
{
    self->alarm = night.now + 1 + night_roll(LONGEST_SLEEP_MS);
}

void sleeper_schedule(unsigned who, uint32_t boots)
{
    sleepers[who].boots_left = boots;
    set_alarm(&sleepers[who]);
}

static void boot(sleeper *self)
{
    size_t size = tnl_channel_size(&self->config);
    if (night_chance(night.plan.rollbacks)) {
        memcpy(self->flash, self->old_flash, sizeof self->flash);
    } else if (night_chance(400)) {
        memcpy(self->old_flash, self->flash, sizeof self->flash);
    }
    if (self == &sleepers[CLONE] && night_chance(700)) {
        memcpy(self->flash, sleepers[FIRST].flash, sizeof self->flash);
    }
    memset(self->memory, 0xA5, size);
    self->random = night_seed_for(self->config.public_key[0]);
    tnl_store(self->address + 1, ++self->config.boot_counter, 2);
    self->gateway = (uint8_t)night_roll(GATEWAYS);
    self->boots_left--;
    self->bedtime = night.now + LONGEST_DAY_MS;
    self->write_ends = NEVER;
    self->ticket = self->counter_in_flash = 0;
    self->reported = false;
    self->lingers = night_chance(night.plan.lingering);
    night.report->last_packets = night.report->last_bytes = 0;
    RULE(tnl_channel_init(&self->channel, self->memory, size, &self->config) == TNL_OK &&
             tnl_channel_wake(self->channel, self->flash) == TNL_OK,
         "a sleeper starts with whatever its flash holds");
}

static void fall_asleep(sleeper *self)
{
    self->outcome = tnl_channel_wake_outcome(self->channel);
    night.report->outcomes[self->outcome]++;
    self->channel = NULL;
    set_alarm(self);
    if (night_chance(500)) {
        gateways_disconnect(self->address);
    }
}

/* False if the power has failed: before the write, in the middle of it, or after it. */
static bool write_flash(sleeper *self)
{
    const uint8_t *bytes = tnl_channel_resumption(self->channel);
    bool fails = night_chance(night.plan.flash_failures);
    bool torn = night_power_fails() || night_chance(night.plan.tears);
    size_t written = fails || torn ? night_roll(TNL_RESUMPTION_SIZE) : TNL_RESUMPTION_SIZE;
    if (night_chance(500)) {
        memset(self->flash, 0xFF, sizeof self->flash);
    }
    memcpy(self->flash, bytes, written);
    if (torn || night_power_fails()) {
        return false;
    }
    night.report->erasures += tnl_is_zero(bytes, TNL_RESUMPTION_SIZE);
    self->counter_in_flash = fails ? 0 : tnl_ticket_counter((const tnl_ticket *)bytes);
    self->write_ends = NEVER;
    RULE(tnl_channel_resumption_stored(self->channel, !fails) == TNL_OK, "a request is answered");
    return true;
}

/* The reading is known, so its key stream can be read off the packet. */
static void watch_wake(const sleeper *self)
{
    const tnl_exchange *exchange = &self->channel->exchange;
    const uint8_t *wake = exchange->message;
    const uint8_t *sealed = wake + TNL_WAKE_PAYLOAD_AT + TNL_LIMITS_SIZE;
    RULE(tnl_load(wake + TNL_WAKE_COUNTER_AT, 2) + 1 == self->counter_in_flash,
         "the next ticket is stored before a wake leaves");
    uint8_t key_stream[READING_SIZE];
    for (size_t i = 0; i < sizeof key_stream; i++) {
        key_stream[i] = sealed[i] ^ self->reading[i];
    }
    RULE(night_goes_with(night_digest(2, key_stream, sizeof key_stream), self->serial),
         "no wake repeats a key stream");
}

static void transmit(sleeper *self)
{
    tnl_channel *channel = self->channel;
    wakes_piece piece = {.upward = true};
    bool first = channel->sender.size == 0;
    if (first && night_chance(night.plan.roaming)) {
        self->gateway ^= 1;
    }
    piece.gateway = self->gateway;
    memcpy(piece.address, self->address, ADDRESS_SIZE);
    piece.size = tnl_channel_output(channel, piece.bytes, night.plan.mtu, night.now);
    radio_send(&piece);
    if (tnl_is_wake(channel->sender.packet[0]) && channel->exchange.wake) {
        watch_wake(self);
        night.report->cookies += first && channel->exchange.has_cookie;
        radio_record(&piece, first);
        if (channel->sender.size == 0 && night_chance(night.plan.replays)) {
            radio_replay();
        }
    }
}

static void take_downlink(sleeper *self)
{
    uint8_t message[64];
    size_t size;
    RULE(tnl_channel_recv(self->channel, message, sizeof message, &size, NULL) == TNL_OK &&
             !(night.revoked && self == &sleepers[SECOND]),
         "a revoked sleeper gets nothing");
    night_deliver(message, size);
    night.report->downlinks++;
}

/* A reading that is in doubt is taken again, under a new number. */
static void follow_reading(sleeper *self, const tnl_poll *poll)
{
    int outcome =
        self->ticket != 0 ? tnl_channel_outcome(self->channel, self->ticket) : TNL_PENDING;
    if (outcome == TNL_CONFIRMED) {
        RULE(night_is_accepted(self->serial), "no message is confirmed unless it was delivered");
        night.report->confirmed++;
        self->reported = true;
        self->bedtime = self->lingers ? night.now + LINGERING_MS : self->bedtime;
    }
    night.report->in_doubt += outcome == TNL_IN_DOUBT;
    self->ticket = outcome == TNL_PENDING ? self->ticket : 0;
    if (self->ticket == 0 && !self->reported && (poll->session == 0 || poll->state == TNL_OPEN)) {
        self->serial = night_compose(self->reading);
        tnl_channel_send(self->channel, self->reading, READING_SIZE, &self->ticket);
    }
}

/* Does one thing. False if there is none, and then *next is when there may be. */
static bool act(sleeper *self, uint32_t *next)
{
    tnl_channel *channel = self->channel;
    tnl_poll poll;
    tnl_channel_poll(channel, &poll, night.now);
    follow_reading(self, &poll);
    tnl_channel_poll(channel, &poll, night.now);
    if (!(poll.wants & TNL_WANT_REQUEST)) {
        self->write_ends = NEVER;
    } else if (self->write_ends == NEVER) {
        self->write_ends = night.now + night_roll(night.plan.store_latency);
    }
    bool writes = self->write_ends <= night.now;
    bool busy = writes || (poll.wants & (TNL_WANT_RECV | TNL_WANT_OUTPUT | TNL_WANT_WORK)) != 0;
    bool content = self->reported && !self->lingers && tnl_channel_more(channel) != TNL_MORE_WAITS;
    if (poll.state == TNL_FAILED || night.now >= self->bedtime || (!busy && content) ||
        (busy && night_power_fails()) || (writes && !write_flash(self))) {
        fall_asleep(self);
        return true;
    }
    if (!busy) {
        *next = night_sooner(night_sooner(*next, night_after(poll.sleep_ms)),
                             night_sooner(self->bedtime, self->write_ends));
    } else if (writes) {
        return true;
    } else if (poll.wants & TNL_WANT_RECV) {
        take_downlink(self);
    } else if (poll.wants & TNL_WANT_OUTPUT) {
        transmit(self);
    } else {
        tnl_channel_work(channel, channel->exchange.wake ? 1 : UINT16_MAX);
    }
    return busy;
}

static uint32_t run_one(sleeper *self)
{
    uint32_t next = NEVER;
    if (self->channel == NULL && self->boots_left > 0 && self->alarm <= night.now) {
        boot(self);
    }
    while (self->channel != NULL && act(self, &next)) {
    }
    return self->channel == NULL && self->boots_left > 0 ? self->alarm : next;
}

uint32_t sleepers_run(void)
{
    uint32_t next = NEVER;
    for (sleeper *self = sleepers; self < sleepers + SLEEPERS; self++) {
        next = night_sooner(next, run_one(self));
    }
    return next;
}

/* On a link of connections, what was meant for an earlier boot's does not arrive. */
void sleepers_input(const wakes_piece *arrived)
{
    sleeper *self = &sleepers[arrived->address[0]];
    if (night.shared.link != &tnl_link_datagram &&
        memcmp(arrived->address, self->address, ADDRESS_SIZE) != 0) {
        return;
    }
    size_t used;
    for (size_t at = 0; at < arrived->size && self->channel != NULL; at += used) {
        tnl_channel_input(self->channel, arrived->bytes + at, arrived->size - at, &used, night.now);
        run_one(self);
    }
}

bool sleepers_are_done(void)
{
    for (const sleeper *self = sleepers; self < sleepers + SLEEPERS; self++) {
        if (self->channel != NULL || self->boots_left > 0) {
            return false;
        }
    }
    return true;
}

bool sleeper_has_reported(unsigned who)
{
    return sleepers[who].reported;
}

int sleeper_outcome(unsigned who)
{
    return sleepers[who].outcome;
}
