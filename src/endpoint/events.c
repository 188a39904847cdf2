/* Polls each caller that something has happened to, applies the rules, and tells the application.
 */
#include "base/bounds.h"
#include "channel/output.h"
#include "channel/session.h"
#include "channel/work.h"
#include "endpoint/callers.h"
#include "endpoint/lists.h"
#include "endpoint/memory.h"
#include "endpoint/seats.h"
#include "endpoint/slots.h"

/* One read from a connection can hold thousands of frames of junk. */
enum { MAX_STRANGERS_DROPS = 128 };

/* Deadlines are in no order, and a scan of them all comes at most once in a millisecond for each
 * 1,024. So its share of the time is bounded. */
enum { SCAN_SHIFT = 10 };

/* 0 once that time has come. */
static uint32_t until(const tnl_endpoint *endpoint, uint32_t time)
{
    uint32_t wait = time - endpoint->now;
    return wait <= INT32_MAX ? wait : 0;
}

static uint16_t sum_of_counts(const tnl_channel *channel)
{
    uint16_t sum = 0;
    for (size_t i = 0; i < sizeof channel->counts / sizeof *channel->counts; i++) {
        sum = (uint16_t)(sum + channel->counts[i]);
    }
    return sum;
}

/* The rules. */

/* The time until a caller that has neither a session nor a handshake is let go. A refusal is
 * remembered for a while, in case its notice is lost. */
static uint32_t until_expiry(const tnl_caller *caller)
{
    const tnl_channel *channel = &caller->channel;
    if (channel->session.open || tnl_exchange_is(channel, TNL_STAGES_RUNNING)) {
        return TNL_FOREVER;
    }
    bool refused = tnl_is_shared(channel->config) && tnl_exchange_is(channel, TNL_STAGE_REFUSED);
    uint32_t life = refused ? tnl_grace(caller->endpoint->config) : tnl_timeout(channel->config);
    return until(caller->endpoint, caller->stepped + life);
}

static void keep_slot_true(tnl_caller *caller)
{
    const tnl_channel *channel = &caller->channel;
    const tnl_session *session = &channel->session;
    bool opening = !caller->live && !channel->exchange.refresh &&
                   tnl_exchange_is(channel, TNL_STAGES_COMPUTING);
    if (!session->open && !opening && tnl_has_slot(caller)) {
        tnl_caller_leave_slot(caller, channel->closed ? TNL_CAUSE_CLOSED : TNL_CAUSE_LOST);
    }
}

static void keep_seat_true(tnl_caller *caller)
{
    const tnl_channel *channel = &caller->channel;
    if (tnl_channel_has_work(channel)) {
        tnl_enqueue(caller, TNL_QUEUE_WORKING);
    } else if (tnl_is_queued(caller, TNL_QUEUE_WORKING)) {
        tnl_dequeue(caller, TNL_QUEUE_WORKING);
        tnl_seat_renew(caller);
    }
    if (channel->session.open && tnl_has_seat(caller) && !tnl_workspace_is_needed(channel)) {
        tnl_caller_leave_seat(caller);
    }
}

static bool must_leave(tnl_caller *caller)
{
    const tnl_channel *channel = &caller->channel;
    if (channel->session.open) {
        return false;
    }
    /* A connection id serves one session; a connection serves no stream of junk. */
    bool spent = tnl_is_shared(channel->config)
                     ? channel->sessions > 0
                     : channel->sessions == 0 && sum_of_counts(channel) > MAX_STRANGERS_DROPS;
    if (channel->failed || spent || !tnl_has_seat(caller)) {
        return true;
    }
    bool expired = until_expiry(caller) == 0;
    if (expired && !tnl_exchange_is(channel, TNL_STAGE_REFUSED)) {
        caller->endpoint->tallies[TNL_TALLY_EXPIRED]++;
    }
    return expired;
}

/* A guest whose pass has ended keeps its place just while the link takes the record that says so.
 */
static bool is_being_seen_off(const tnl_caller *caller)
{
    const tnl_sender *sender = &caller->channel.sender;
    return sender->size != 0 && !caller->told_output &&
           (tnl_sender_type(sender) | TNL_RECORD_PHASE) ==
               (TNL_RECORD_TYPE | TNL_RECORD_PHASE | TNL_KIND_PASS_ENDED);
}

static void apply_rules(tnl_caller *caller, tnl_poll *poll)
{
    tnl_channel *channel = &caller->channel;
    if (!tnl_wake(caller)) {
        tnl_caller_dismiss(caller, TNL_CAUSE_NO_MEMORY, true);
        return;
    }
    if (tnl_exchange_is(channel, TNL_STAGE_ADMITTING)) {
        tnl_slots_admit(caller);
    }
    if (caller->leaving) {
        return;
    }
    tnl_channel_poll(channel, poll, caller->endpoint->now);
    if (is_being_seen_off(caller)) {
        return;
    }
    keep_slot_true(caller);
    keep_seat_true(caller);
    if (must_leave(caller)) {
        tnl_caller_dismiss(caller, TNL_CAUSE_LOST, false);
    }
}

/* The events. Each function returns one, or TNL_EVENT_NONE. */

static bool take_news(tnl_caller *caller, unsigned news)
{
    bool present = (caller->news & news) != 0;
    caller->news &= (uint8_t)~news;
    return present;
}

static int tell_of_the_past(tnl_caller *caller)
{
    const tnl_channel *channel = &caller->channel;
    uint16_t sum = sum_of_counts(channel);
    if (caller->told_counts != sum) {
        caller->told_counts = sum;
        return TNL_EVENT_COUNTED;
    }
    if (caller->told_failures != (uint8_t)channel->counts[TNL_COUNT_FAILED]) {
        caller->told_failures = (uint8_t)channel->counts[TNL_COUNT_FAILED];
        return TNL_EVENT_FAILED;
    }
    if (take_news(caller, TNL_NEWS_CONFIRMED)) {
        return TNL_EVENT_CONFIRMED;
    }
    return take_news(caller, TNL_NEWS_ENDED) ? TNL_EVENT_ENDED : TNL_EVENT_NONE;
}

/* It changes with each message that is read. */
static uint8_t reading_mark(const tnl_channel *channel)
{
    return (uint8_t)(channel->inbox.confirmed + channel->inbox.taken -
                     channel->session.has_unconfirmed);
}

static int tell_of_the_session(tnl_caller *caller, const tnl_poll *poll)
{
    tnl_session *session = &caller->channel.session;
    if (!caller->live && session->open && tnl_is_queued(caller, TNL_QUEUE_OPEN)) {
        caller->live = true;
        caller->confirmed = caller->channel.outbox.settled;
        if (!caller->address_proved && !session->muted && !tnl_is_anonymous(&caller->channel)) {
            tnl_session_probe(session); /* the answer proves it */
        }
        return TNL_EVENT_OPENED;
    }
    if (!caller->live) {
        return TNL_EVENT_NONE;
    }
    if ((poll->wants & TNL_WANT_RECV) &&
        !(caller->told_readable && caller->told_reading == reading_mark(&caller->channel))) {
        caller->told_readable = true;
        caller->told_reading = reading_mark(&caller->channel);
        return TNL_EVENT_READABLE;
    }
    if (caller->channel.closed) {
        caller->live = false;
        caller->cause = TNL_CAUSE_CLOSED;
        tnl_dequeue(caller, TNL_QUEUE_OPEN);
        tnl_enqueue(caller, TNL_QUEUE_CLOSED);
        return TNL_EVENT_ENDED;
    }
    return TNL_EVENT_NONE;
}

/* Output comes after reading, so that one acknowledgement covers all. */
static int tell_of_wants(tnl_caller *caller, const tnl_poll *poll)
{
    tnl_channel *channel = &caller->channel;
    int told = caller->told_request;
    caller->told_request = (uint8_t)tnl_channel_request(channel);
    if (caller->told_request != TNL_REQUEST_NONE && caller->told_request != told) {
        return TNL_EVENT_REQUEST;
    }
    if (take_news(caller, TNL_NEWS_HEARD)) {
        return TNL_EVENT_HEARD;
    }
    if ((poll->wants & TNL_WANT_OUTPUT) && !caller->told_output) {
        /* Builds the packet, since its kind decides where it goes. */
        tnl_channel_output(channel, NULL, 0, caller->endpoint->now);
        caller->told_output = true;
        return TNL_EVENT_OUTPUT;
    }
    return TNL_EVENT_NONE;
}

static void describe(tnl_event *event, tnl_caller *caller, int kind)
{
    tnl_channel *channel = &caller->channel;
    bool handshake_asks = kind == TNL_EVENT_REQUEST && tnl_awaits_application(channel);
    bool of_handshake = handshake_asks || kind == TNL_EVENT_FAILED ||
                        (kind == TNL_EVENT_OUTPUT && tnl_sends_reply(channel));
    event->cause = caller->cause;
    event->port = caller->port;
    event->error = channel->error;
    event->caller = tnl_handle_of(caller);
    event->confirmed = caller->confirmed;
    event->max_message = channel->max_message;
    event->window = channel->outbox.limit;
    event->channel = channel;
    event->config = handshake_asks ? channel->handshake->config : channel->config;
    event->address = of_handshake ? tnl_source_of(caller) : tnl_address_of(caller);
}

/* Time. */

static void put_to_sleep(tnl_caller *caller, const tnl_poll *poll)
{
    tnl_endpoint *endpoint = caller->endpoint;
    uint32_t wait = tnl_smaller(until_expiry(caller), tnl_or_default(poll->sleep_ms, 1));
    if (tnl_exchange_is(&caller->channel, TNL_STAGE_ADMITTING)) {
        wait = tnl_smaller(wait, tnl_ping_time(endpoint->config) / 32 + 1);
    }
    tnl_dequeue(caller, TNL_QUEUE_READY);
    tnl_dequeue(caller, TNL_QUEUE_TIMED);
    if (wait == TNL_FOREVER) {
        return;
    }
    caller->deadline = endpoint->now + wait;
    if (endpoint->first[TNL_QUEUE_TIMED] == NULL ||
        wait < until(endpoint, endpoint->earliest_deadline)) {
        endpoint->earliest_deadline = caller->deadline;
    }
    tnl_enqueue(caller, TNL_QUEUE_TIMED);
}

static uint32_t until_scan(const tnl_endpoint *endpoint)
{
    uint32_t timed = endpoint->lengths[TNL_QUEUE_TIMED];
    if (timed == 0) {
        return TNL_FOREVER;
    }
    uint32_t rest = timed >> SCAN_SHIFT;
    tnl_count_down(&rest, endpoint->now - endpoint->last_scan);
    uint32_t wait = until(endpoint, endpoint->earliest_deadline);
    return wait > rest ? wait : rest;
}

static void scan_deadlines(tnl_endpoint *endpoint)
{
    uint32_t soonest = TNL_MAX_INTERVAL;
    tnl_caller *caller = endpoint->first[TNL_QUEUE_TIMED];
    while (caller != NULL) {
        tnl_caller *next = tnl_behind(caller, TNL_QUEUE_TIMED);
        uint32_t wait = until(endpoint, caller->deadline);
        if (wait == 0) {
            caller->told_output = false;
            tnl_dequeue(caller, TNL_QUEUE_TIMED);
            tnl_enqueue(caller, TNL_QUEUE_READY);
        } else {
            soonest = tnl_smaller(soonest, wait);
        }
        caller = next;
    }
    endpoint->last_scan = endpoint->now;
    endpoint->earliest_deadline = endpoint->now + soonest;
}

/* It may say less, if that is more than a second. */
static uint32_t until_idle(const tnl_endpoint *endpoint)
{
    const tnl_caller *quietest = endpoint->first[TNL_QUEUE_OPEN];
    uint32_t most = endpoint->config->idle_seconds;
    if (quietest == NULL || most == 0) {
        return TNL_FOREVER;
    }
    uint32_t silence = endpoint->second - quietest->heard_second;
    if (silence > most) {
        return 0;
    }
    /* 512 for 1,000 spares a multiplication. */
    return (tnl_smaller(most - silence, TNL_MAX_INTERVAL >> 10) << 9) + 1000 -
           endpoint->millisecond;
}

/* The poll. */

static int visit(tnl_caller *caller, tnl_event *event)
{
    tnl_poll poll;
    poll.wants = 0;
    poll.sleep_ms = TNL_FOREVER;
    if (!caller->leaving) {
        apply_rules(caller, &poll);
    }
    int kind = tell_of_the_past(caller);
    if (kind == TNL_EVENT_NONE && !caller->leaving) {
        kind = tell_of_the_session(caller, &poll);
        kind = kind != TNL_EVENT_NONE ? kind : tell_of_wants(caller, &poll);
    }
    if (kind != TNL_EVENT_NONE) {
        describe(event, caller, kind);
    } else if (take_news(caller, TNL_NEWS_NOTICE)) {
        tnl_endpoint_notify(caller->endpoint, caller->port, tnl_address_of(caller), caller->id,
                            TNL_NOTICE_UNKNOWN);
    } else if (caller->leaving) {
        tnl_caller_free(caller);
    } else {
        put_to_sleep(caller, &poll);
    }
    return kind;
}

static int describe_placeless(tnl_event *event, int kind, uint32_t handle, uint16_t port,
                              const uint8_t *address)
{
    event->caller = handle;
    event->port = port;
    event->address = address;
    return kind;
}

static int next_event(tnl_endpoint *endpoint, tnl_event *event)
{
    for (;;) {
        uint32_t departed = endpoint->departed_handle;
        if (endpoint->answer_size != 0 && !endpoint->told_answer) {
            endpoint->told_answer = true;
            return describe_placeless(event, TNL_EVENT_OUTPUT, 0, endpoint->answer_port,
                                      tnl_answer_address(endpoint));
        }
        if (departed != 0) {
            endpoint->departed_handle = 0;
            return describe_placeless(event, TNL_EVENT_GONE, departed, endpoint->departed_port,
                                      tnl_departed_address(endpoint));
        }
        if (endpoint->first[TNL_QUEUE_READY] != NULL) {
            int kind = visit(endpoint->first[TNL_QUEUE_READY], event);
            if (kind != TNL_EVENT_NONE) {
                return kind;
            }
        } else if (until_scan(endpoint) == 0) {
            scan_deadlines(endpoint);
        } else if (until_idle(endpoint) == 0) {
            tnl_caller_dismiss(endpoint->first[TNL_QUEUE_OPEN], TNL_CAUSE_IDLE, true);
        } else {
            return endpoint->first[TNL_QUEUE_WORKING] != NULL ? TNL_EVENT_WORK : TNL_EVENT_NONE;
        }
    }
}

int tnl_endpoint_poll(tnl_endpoint *endpoint, tnl_event *event, uint32_t now_ms)
{
    tnl_endpoint_clock(endpoint, now_ms);
    event->caller = 0;
    event->channel = NULL;
    event->config = NULL;
    event->sleep_ms = 0;
    event->kind = (uint8_t)next_event(endpoint, event);
    if (event->kind == TNL_EVENT_NONE) {
        event->sleep_ms = tnl_smaller(until_scan(endpoint), until_idle(endpoint));
    }
    return event->kind;
}

void tnl_endpoint_work(tnl_endpoint *endpoint, unsigned budget)
{
    tnl_caller *caller = endpoint->first[TNL_QUEUE_WORKING];
    if (caller != NULL && tnl_caller_touch(caller) && tnl_channel_has_work(&caller->channel)) {
        if (caller->told_request != caller->channel.session.request) {
            caller->told_request = TNL_REQUEST_NONE; /* a handshake may make the same one again */
        }
        tnl_channel_work(&caller->channel, budget);
    }
}
