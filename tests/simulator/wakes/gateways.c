/* Two endpoints, and the store that they share. It answers late, and outlives them. */
#include "endpoint/state.h"
#include "night.h"

enum { MOST_JOBS = 256, CONFIRMATION = 0xFF };

typedef struct {
    uint8_t resumption[TNL_RESUMPTION_SIZE], id[TNL_RESUMPTION_ID_SIZE];
    uint16_t counter;
    bool present;
} row;

typedef struct {
    tnl_endpoint *endpoint;
    void *memory;
    tnl_endpoint_config config;
    tnl_config configs[2];
    tnl_offer offers[2];
    uint32_t random;
} gateway;

/* What an application has begun: first the store does its part, and later the answer comes. */
typedef struct {
    gateway *asker; /* NULL once that has restarted */
    uint32_t handle, due;
    uint32_t serial;     /* of the request, or of the message */
    uint32_t connection; /* of a wake; or the message's receipt */
    uint8_t kind;        /* TNL_REQUEST_..., or CONFIRMATION */
    uint8_t owner;
    bool done, succeeded;
    row row;
} job;

static gateway gateways[GATEWAYS];
static row store[OWNERS], backup[OWNERS];
static job jobs[MOST_JOBS];
static size_t job_count;

static size_t pinned_count(void)
{
    return night.revoked ? SECOND : OWNERS;
}

static uint8_t owner_of(const uint8_t *key)
{
    return memcmp(key, night.public_keys[FIRST], TNL_PEER_ID_SIZE) == 0 ? FIRST : SECOND;
}

/* Its RAM is lost, but a write that is on its way to the store may still get there. */
static void restart(gateway *self)
{
    size_t size = tnl_endpoint_size(&self->config);
    for (size_t i = 0; i < job_count; i++) {
        if (jobs[i].asker == self) {
            jobs[i].asker = NULL;
            jobs[i].done |= night_chance(500);
        }
    }
    memset(self->memory, 0xA5, size);
    self->random = night_seed_for((unsigned)(self - gateways));
    for (unsigned i = 0; i < 2; i++) {
        self->configs[i].boot_counter++;
        self->configs[i].peer_count = night.plan.lookup ? 0 : pinned_count();
    }
    RULE(tnl_endpoint_init(&self->endpoint, self->memory, size, &self->config, night.now) == TNL_OK,
         "a gateway starts");
}

void gateways_release(void)
{
    for (gateway *self = gateways; self < gateways + GATEWAYS; self++) {
        free(self->memory);
        self->memory = NULL;
    }
}

void gateways_reset(void)
{
    static tnl_resumption_settings settings;
    static const tnl_feature resumption = {&tnl_feature_resumption_responder, &settings, NULL};
    settings.wakes = (uint16_t)night.plan.life;
    settings.on_demand = night.plan.on_demand;
    gateways_release();
    memset(store, 0, sizeof store);
    job_count = 0;
    for (gateway *self = gateways; self < gateways + GATEWAYS; self++) {
        for (unsigned i = 0; i < 2; i++) {
            tnl_config *config = &self->configs[i];
            *config = night.shared;
            config->role = TNL_RESPONDER;
            config->secret_key = night.secret_keys[GATEWAY_KEY + i];
            config->public_key = night.public_keys[GATEWAY_KEY + i];
            config->peers = night.peers;
            config->peer_count = OWNERS;
            config->lookup = config->authorize = night.plan.lookup;
            config->early_data = !night.plan.late_data;
            config->hold_confirmations = night.plan.hold != 0;
            config->keepalive_ms = night.plan.lingering != 0 ? 3000 : 0;
            config->random_context = &self->random;
            config->features = &resumption;
            self->offers[i].config = config;
        }
        self->config = (tnl_endpoint_config){.offers = self->offers,
                                             .offer_count = 2,
                                             .sessions = 2,
                                             .handshakes = 3,
                                             .address_size = ADDRESS_SIZE,
                                             .host_size = 1};
        self->memory = malloc(tnl_endpoint_size(&self->config));
        restart(self);
    }
}

void gateways_revoke(void)
{
    night.revoked = true;
    for (gateway *self = gateways; self < gateways + GATEWAYS; self++) {
        restart(self);
    }
}

void gateways_back_up(void)
{
    memcpy(backup, store, sizeof store);
}

void gateways_restore(void)
{
    memcpy(store, backup, sizeof store);
}

/* The store. */

static job *begin_job(gateway *self, const tnl_event *event, unsigned kind, uint32_t longest)
{
    RULE(job_count < MOST_JOBS, "the story fits its tables");
    job *next = &jobs[job_count++];
    *next = (job){self, event->caller, night.now + night_roll(longest), .kind = (uint8_t)kind};
    return next;
}

static void take_request(gateway *self, const tnl_event *event)
{
    tnl_channel *channel = event->channel;
    tnl_resumption_request request;
    if (!tnl_channel_resumption_request(channel, &request)) {
        unsigned owner = owner_of(tnl_channel_candidate(channel));
        if (request.kind == TNL_REQUEST_AUTHORIZE) {
            tnl_channel_authorize(channel, owner < pinned_count());
        } else { /* half of the time, it is left to authorization to stop a revoked key */
            tnl_channel_offer(channel, &night.peers[owner],
                              owner < pinned_count() || night_chance(500));
        }
        return;
    }
    job *next = begin_job(self, event, request.kind, night.plan.store_latency);
    next->serial = request.serial;
    next->connection = channel->exchange.id;
    memcpy(next->row.id, request.id, sizeof next->row.id);
    if (request.kind != TNL_REQUEST_FIND_RESUMPTION) {
        memcpy(next->row.resumption, request.resumption, TNL_RESUMPTION_SIZE);
        next->row.counter = request.counter;
        next->row.present = true;
        next->owner = owner_of(request.peer);
    }
}

static uint64_t durability_of(uint32_t connection)
{
    return night_digest(3, &connection, sizeof connection);
}

/* One transaction. */
static void transact(job *self)
{
    if (self->kind == TNL_REQUEST_ISSUE_RESUMPTION) {
        store[self->owner] = self->row;
        self->succeeded = true;
        return;
    }
    for (unsigned owner = 0; owner < OWNERS; owner++) {
        row *stored = &store[owner];
        if (!stored->present || memcmp(stored->id, self->row.id, sizeof stored->id) != 0) {
            continue;
        }
        if (self->kind == TNL_REQUEST_FIND_RESUMPTION) {
            self->row = *stored;
            self->owner = (uint8_t)owner;
            self->succeeded = true;
        } else if (stored->counter < self->row.counter) {
            *stored = self->row;
            self->succeeded = true;
            night_goes_with(durability_of(self->connection), true);
        }
    }
}

static void answer(const job *self)
{
    tnl_channel *channel = tnl_endpoint_channel(self->asker->endpoint, self->handle);
    if (channel == NULL) {
        return;
    }
    if (self->kind == CONFIRMATION) {
        night_accept(self->serial);
        tnl_channel_confirm(channel, self->connection);
    } else if (self->kind == TNL_REQUEST_FIND_RESUMPTION) {
        tnl_channel_resumption_found(channel, self->serial,
                                     self->succeeded ? self->row.resumption : NULL,
                                     night.public_keys[self->owner], false);
    } else {
        tnl_channel_resumption_written(channel, self->serial, self->succeeded);
    }
}

/* Takes one job a stage further. False if none is due, and then *next is when one will be. */
static bool advance_a_job(uint32_t *next)
{
    for (job *self = jobs; self < jobs + job_count; self++) {
        if (self->due > night.now) {
            *next = night_sooner(*next, self->due);
        } else if (self->asker != NULL && night_power_fails()) {
            restart(self->asker);
            return true;
        } else if (!self->done && self->kind != CONFIRMATION) {
            /* A failure may be the write's, or only that of the news of it. */
            if (!night_chance(night.plan.store_failures)) {
                transact(self);
            }
            self->succeeded &= !night_chance(night.plan.store_failures);
            self->done = true;
            self->due = night.now + night_roll(night.plan.store_latency);
            return true;
        } else {
            job finished = *self;
            memmove(self, self + 1, (size_t)(jobs + --job_count - self) * sizeof *self);
            if (finished.asker != NULL) {
                answer(&finished);
            }
            return true;
        }
    }
    return false;
}

/* The application. */

static void welcome(const tnl_event *event)
{
    tnl_channel *channel = event->channel;
    unsigned owner = owner_of(tnl_channel_peer(channel));
    RULE(owner < pinned_count(), "a revoked sleeper gets nothing");
    if (tnl_channel_is_resumed(channel)) {
        RULE(!night_goes_with(durability_of(channel->session_id), false),
             "a wake's counter is durable before its session opens");
    } else if (night.plan.on_demand) {
        store[owner].present = false;
    }
    if (night_chance(night.plan.downlinks)) {
        uint8_t message[READING_SIZE];
        night_compose(message);
        tnl_channel_send(channel, message, sizeof message, NULL);
    }
}

static void take_reading(gateway *self, const tnl_event *event)
{
    uint8_t message[64];
    size_t size;
    uint32_t receipt;
    if (tnl_channel_recv(event->channel, message, sizeof message, &size, &receipt) != TNL_OK) {
        return;
    }
    uint32_t serial = night_deliver(message, size);
    if (night.plan.hold == 0) {
        night_accept(serial);
        return;
    }
    job *next = begin_job(self, event, CONFIRMATION, night.plan.hold);
    next->serial = serial;
    next->connection = receipt;
}

static void watch_packet(const tnl_channel *channel)
{
    const uint8_t *packet = channel->sender.packet;
    unsigned kind = packet[0] & TNL_RECORD_KIND;
    if (packet[0] == TNL_PACKET_WAKE_REPLY) {
        RULE(night_goes_with(night_digest(4, packet, TNL_HEADER_SIZE + 8),
                             night_digest(0, packet, channel->sender.size)),
             "a repeated wake gets the same reply");
    } else if (tnl_is_record(packet[0]) && channel->session.resumed && !channel->session.heard) {
        RULE(kind != TNL_KIND_CONFIRMED && kind != TNL_KIND_AGREED_CONFIRMED,
             "downlinks follow only an authentic record");
    }
}

static void send_output(gateway *self, const tnl_event *event)
{
    wakes_piece piece = {.gateway = (uint8_t)(self - gateways)};
    memcpy(piece.address, event->address, ADDRESS_SIZE);
    if (event->channel != NULL && !event->channel->sender.pieces.sends_hint) {
        watch_packet(event->channel);
    }
    piece.size = tnl_endpoint_output(self->endpoint, event->caller, piece.bytes, night.plan.mtu);
    if (piece.size != 0) {
        radio_send(&piece);
    }
}

/* Returns when it next has something to do. */
static uint32_t serve_events(gateway *self)
{
    tnl_event event;
    while (tnl_endpoint_poll(self->endpoint, &event, night.now) != TNL_EVENT_NONE) {
        if (night_power_fails()) {
            restart(self);
        } else if (event.kind == TNL_EVENT_WORK) {
            /* A wake's work is done a unit at a time, so that the power can fail between any. */
            bool wake = self->endpoint->first[TNL_QUEUE_WORKING]->channel.exchange.wake;
            tnl_endpoint_work(self->endpoint, wake ? 1 : UINT16_MAX);
        } else if (event.kind == TNL_EVENT_OUTPUT) {
            send_output(self, &event);
        } else if (event.kind == TNL_EVENT_REQUEST) {
            take_request(self, &event);
        } else if (event.kind == TNL_EVENT_OPENED) {
            welcome(&event);
        } else if (event.kind == TNL_EVENT_READABLE) {
            take_reading(self, &event);
        }
    }
    return night_after(event.sleep_ms);
}

uint32_t gateways_run(void)
{
    uint32_t next;
    do {
        next = serve_events(&gateways[0]);
        next = night_sooner(next, serve_events(&gateways[1]));
    } while (advance_a_job(&next));
    return next;
}

void gateways_input(const wakes_piece *arrived)
{
    gateway *self = &gateways[arrived->gateway];
    size_t used;
    for (size_t at = 0; at < arrived->size; at += used) {
        tnl_endpoint_input(self->endpoint, 0, arrived->address, arrived->bytes + at,
                           arrived->size - at, &used, night.now);
        serve_events(self);
    }
}

void gateways_disconnect(const uint8_t *address)
{
    for (gateway *self = gateways; self < gateways + GATEWAYS; self++) {
        if (night.shared.link != &tnl_link_datagram) {
            tnl_endpoint_disconnect(self->endpoint, 0, address);
        }
    }
}
