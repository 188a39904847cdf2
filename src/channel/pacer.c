/* A radio loses packets at random and a full queue loses them when it is overrun, and only the
 * second is cured by sending less. The round trip tells them apart: what it takes beyond its least
 * was spent in a queue. So the allowance grows quickly while there is no queue, and a loss shrinks
 * it by the share that sat in one. See Mascolo and others, "TCP Westwood", and Fu and Liew, "TCP
 * Veno". Loss is found by time, as in RFC 8985. */
#include "channel/recovery.h"

#include "base/bounds.h"
#include "base/bytes.h"
#include "channel/lanes.h"
#include "channel/session.h"

enum {
    ONE = 256, /* message, in the allowance */
    FIRST_ALLOWANCE = 4 * ONE,
    SHORT_QUEUE = 3 * ONE / 2,
    TRIAL_MESSAGES = 3,
    CLOCK_TICKS = 2,    /* two readings that differ by this are a whole millisecond apart */
    SILENT_EXPIRIES = 4 /* after so many, nothing that was known of the path holds */
};

/* Small cores cannot divide, and the library calls nothing outside itself. */
static uint32_t divide(uint32_t dividend, uint16_t divisor)
{
    uint32_t rest = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        rest = rest << 1 | dividend >> 31;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    return dividend;
}

static unsigned count_bits(uint32_t bits)
{
    unsigned count = 0;
    for (; bits != 0; bits &= bits - 1) {
        count++;
    }
    return count;
}

static uint32_t mean_trip(const tnl_channel *channel)
{
    return channel->round_trip.mean_x8 / 8;
}

static uint32_t age_of(const tnl_channel *channel, const tnl_slot *slot)
{
    return channel->now - tnl_load(slot->sent_at, sizeof slot->sent_at);
}

/* The part of the allowance that sits in queues. */
static uint32_t queued(const tnl_channel *channel)
{
    const tnl_pace *pace = &channel->pace;
    uint32_t mean = tnl_smaller(mean_trip(channel), UINT16_MAX);
    uint32_t least = (uint32_t)pace->least_trip + CLOCK_TICKS;
    return mean > least ? divide(pace->allowance * (mean - least), (uint16_t)mean) : 0;
}

static void acknowledged(tnl_channel *channel, uint16_t newest, uint32_t were_in_flight)
{
    tnl_pace *pace = &channel->pace;
    pace->newest = newest;
    uint32_t allowance = pace->allowance;
    /* An allowance that is not used is not tested either, and must not grow. */
    unsigned used = count_bits(were_in_flight);
    if (allowance == 0 || (!channel->session.held_back && 2U * ONE * used < allowance)) {
        return;
    }
    uint32_t step = divide((uint32_t)ONE * ONE / 4, pace->allowance);
    if (queued(channel) < SHORT_QUEUE) {
        step = pace->has_lost ? ONE / 2 : ONE;
    }
    allowance += step * (used - count_bits(tnl_outbox_in_flight(&channel->outbox)));
    pace->allowance = (uint16_t)tnl_smaller(allowance, (uint32_t)channel->outbox.limit * ONE);
}

static void shrink(tnl_pace *pace, uint32_t by)
{
    pace->allowance =
        (uint16_t)(pace->allowance - tnl_smaller(by, pace->allowance - (uint32_t)ONE));
}

static void take_loss(tnl_channel *channel, const tnl_slot *slot)
{
    tnl_pace *pace = &channel->pace;
    uint16_t counter = (uint16_t)channel->keys->records.counter;
    uint32_t in_queues = queued(channel);
    /* Even with no queue to be seen, so that a policer is not overrun by more than a third. */
    shrink(pace, ONE);
    /* What was sent before the last cut says nothing about that cut. */
    if (pace->has_lost && tnl_precedes(slot->stamp, pace->last_cut, counter)) {
        return;
    }
    shrink(pace, tnl_smaller(in_queues, pace->allowance / 2U));
    pace->has_lost = true;
    pace->last_cut = counter;
    if (in_queues < SHORT_QUEUE) {
        tnl_session_note_loss(channel);
    }
}

/* Makes due what a later record has overtaken, once it is too late to be merely reordered. Returns
 * the time until the next is, and sets *idle to the time since any of the rest left. */
static uint32_t find_losses(tnl_channel *channel, uint32_t *idle)
{
    tnl_outbox *outbox = &channel->outbox;
    uint32_t in_flight = tnl_outbox_in_flight(outbox);
    uint32_t late = tnl_round_trip_bound(&channel->round_trip) - TNL_ACK_DELAY_MS;
    uint32_t sleep_ms = TNL_FOREVER;
    for (unsigned position = 0; position < outbox->count; position++) {
        const tnl_slot *slot = tnl_window_slot(&outbox->window, position);
        if (!(in_flight >> position & 1)) {
            continue;
        }
        uint32_t age = age_of(channel, slot);
        bool overtaken = tnl_precedes(slot->stamp, channel->pace.newest,
                                      (uint16_t)channel->keys->records.counter);
        if (overtaken && age >= late) {
            outbox->due |= (uint32_t)1 << position;
            tnl_retry_rewind(&channel->session_timer);
            take_loss(channel, slot);
            continue;
        }
        *idle = tnl_smaller(*idle, age);
        if (overtaken) {
            sleep_ms = tnl_smaller(sleep_ms, late - age);
        }
    }
    return sleep_ms;
}

/* The time until the receiver is sure to have a lane for one more fragmented message. A peer that
 * has not agreed is sent them at full speed until one is lost, as its own kind would send them. */
static uint32_t wait_for_lane(const tnl_channel *channel)
{
    const tnl_outbox *outbox = &channel->outbox;
    if (!channel->pace.fragmented || mean_trip(channel) == 0 ||
        !(channel->session.agreed || channel->pace.has_lost)) {
        return 0;
    }
    uint32_t apart = CLOCK_TICKS + 3 * channel->round_trip.deviation_x4 / 2;
    uint32_t in_flight = tnl_outbox_in_flight(outbox);
    uint32_t wait = TNL_FOREVER;
    unsigned mingling = 0;
    for (unsigned position = 0; position < outbox->count; position++) {
        uint32_t age = age_of(channel, tnl_window_slot(&outbox->window, position));
        if ((in_flight >> position & 1) && age < apart) {
            mingling++;
            wait = tnl_smaller(wait, apart - age);
        }
    }
    return mingling < tnl_session_lanes(channel) ? 0 : wait;
}

/* Half of an even spacing, which leaves the allowance room to double. */
static uint32_t wait_for_turn(const tnl_channel *channel, uint32_t idle)
{
    uint32_t gap = divide(mean_trip(channel) * (ONE / 2), channel->pace.allowance);
    return gap - tnl_smaller(gap, idle);
}

static void watch_path(tnl_channel *channel)
{
    tnl_pace *pace = &channel->pace;
    if (pace->allowance == 0) {
        pace->allowance = FIRST_ALLOWANCE;
        pace->least_trip = UINT16_MAX;
        pace->newest = TNL_STAMP_UNSENT;
    }
    if (channel->session_timer.expiries >= SILENT_EXPIRIES && channel->session.recent_loss == 0 &&
        tnl_outbox_in_flight(&channel->outbox) != 0) {
        pace->allowance = ONE;
    }
    pace->least_trip = (uint16_t)tnl_smaller(pace->least_trip, mean_trip(channel));
    if (channel->sender.size == 0 && tnl_latest_message(channel) != NULL) {
        pace->fragmented = channel->sender.pieces.piece_size != 0;
    }
}

/* Only the latest packet can be mended. So where fragments are being lost, or little is known yet,
 * one at a time costs least. */
static bool sends_singly(const tnl_channel *channel)
{
    return channel->pace.fragmented && channel->session.agreed &&
           (channel->session.recent_loss > TNL_LOSS_WEIGHT / 2 ||
            channel->outbox.window.base < TRIAL_MESSAGES);
}

static uint32_t update(tnl_channel *channel)
{
    tnl_session *session = &channel->session;
    watch_path(channel);
    uint32_t idle = TNL_FOREVER;
    uint32_t sleep_ms = find_losses(channel, &idle);
    unsigned allowed = sends_singly(channel) ? 1 : channel->pace.allowance / ONE;
    session->held_back = count_bits(tnl_outbox_in_flight(&channel->outbox)) >= allowed;
    if (session->held_back) {
        return sleep_ms;
    }
    uint32_t wait = tnl_larger(wait_for_turn(channel, idle), wait_for_lane(channel));
    session->held_back = wait != 0;
    return wait != 0 && channel->outbox.due != 0 ? tnl_smaller(sleep_ms, wait) : sleep_ms;
}

const tnl_pacer tnl_window_pacer = {acknowledged, update};
