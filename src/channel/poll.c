/* Time: resends, keep-alives, timeouts, and how long the device may sleep. A timer starts at the
 * first poll that finds it needed, so time spent on work or asleep before that never counts. */
#include "channel/channel.h"

static void count_down_retry(tnl_retry *retry, uint32_t elapsed)
{
    tnl_count_down(&retry->pause, elapsed);
    tnl_count_down(&retry->patience, elapsed);
}

void tnl_channel_clock(tnl_channel *channel, uint32_t now_ms)
{
    uint32_t elapsed = now_ms - channel->now;
    if (elapsed != 0) {
        channel->now = now_ms;
        count_down_retry(&channel->timer, elapsed);
        count_down_retry(&channel->exchange.timer, elapsed);
        tnl_count_down(&channel->until_keepalive, elapsed);
        tnl_count_down(&channel->handshake_debt, elapsed);
    }
}

static void wake_within(tnl_poll *poll, uint32_t ms)
{
    if (ms < poll->sleep_ms) {
        poll->sleep_ms = ms;
    }
}

/* Returns TNL_RETRY_... After giving up, poll asks to be called again at once. */
static int run_timer(tnl_channel *channel, tnl_retry *timer, bool resends, tnl_poll *poll)
{
    int verdict = tnl_retry_check(timer, channel->config, &channel->jitter);
    wake_within(poll, timer->patience);
    if (resends) {
        wake_within(poll, timer->pause);
    }
    return verdict == TNL_RETRY_RESEND && !resends ? TNL_RETRY_WAIT : verdict;
}

static void count_resend(tnl_channel *channel)
{
    channel->counts[TNL_COUNT_RESENT]++;
    tnl_session_note_loss(channel);
}

static void time_exchange(tnl_channel *channel, tnl_poll *poll)
{
    tnl_exchange *exchange = &channel->exchange;
    unsigned stage = exchange->stage;
    bool waiting = stage == TNL_EXCHANGE_WAITING || stage == TNL_EXCHANGE_PAUSED ||
                   (stage == TNL_EXCHANGE_FINISHED && exchange->refresh);
    if (!waiting && !tnl_exchange_awaits_application(channel)) {
        return;
    }
    int verdict = run_timer(channel, &exchange->timer, waiting && channel->initiator, poll);
    if (verdict == TNL_RETRY_WAIT) {
        return;
    }
    if (stage == TNL_EXCHANGE_PAUSED) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_STARTING, false);
    } else if (verdict == TNL_RETRY_RESEND) {
        exchange->due = true;
        count_resend(channel);
    } else {
        tnl_exchange_fail(channel, channel->tampered ? TNL_ERR_AUTH : TNL_ERR_TIMEOUT, true);
    }
}

static void renew_keys(tnl_channel *channel)
{
    if (channel->records.counter >= tnl_rekey_after(channel->config)) {
        tnl_session_want(channel, TNL_KIND_REKEY);
    }
    if (!channel->initiator || channel->wanted == 0 || tnl_is_renewing(channel) ||
        channel->exchange.stage != TNL_EXCHANGE_IDLE) {
        return;
    }
    if (channel->wanted & TNL_SIGNAL(TNL_KIND_ASK_REFRESH)) {
        tnl_exchange_enter(channel, TNL_EXCHANGE_STARTING, true);
    } else {
        channel->rekey = TNL_REKEY_SEND;
    }
}

static void resend(tnl_channel *channel)
{
    if (!channel->initiator) {
        channel->signals |= channel->wanted;
    } else if (channel->records.changing && !tnl_records_lead(&channel->records)) {
        channel->signals |= TNL_SIGNAL(TNL_KIND_REKEY);
    }
    if (!tnl_outbox_resend(&channel->outbox)) {
        channel->signals |= TNL_SIGNAL(TNL_KIND_PING);
    }
    count_resend(channel);
}

static void give_up(tnl_channel *channel)
{
    if (!channel->initiator || channel->exchange.refresh || tnl_is_winding_down(channel)) {
        tnl_session_lose(channel, channel->tampered ? TNL_ERR_AUTH : TNL_ERR_TIMEOUT);
    } else {
        channel->silent = true;
        if (channel->exchange.stage == TNL_EXCHANGE_IDLE) {
            tnl_exchange_enter(channel, TNL_EXCHANGE_STARTING, false);
        }
    }
}

static void time_session(tnl_channel *channel, tnl_poll *poll)
{
    tnl_outbox *outbox = &channel->outbox;
    if (channel->closing && !outbox->end_queued) {
        tnl_outbox_push(outbox, NULL, TNL_SLOT_END);
    }
    /* A closed session stays for one timeout, to acknowledge the peer's End again if need be. */
    channel->closed = outbox->window.ended && channel->inbox.window.ended;
    if (!channel->closed) {
        renew_keys(channel);
    }
    bool awaiting = channel->closed || outbox->count > 0 || channel->probing ||
                    channel->records.changing || (!channel->initiator && channel->wanted != 0);
    if (!awaiting && channel->config->keepalive_ms != 0) {
        if (channel->until_keepalive == 0) {
            channel->signals |= TNL_SIGNAL(TNL_KIND_PING);
            channel->probing = awaiting = true;
        } else {
            wake_within(poll, channel->until_keepalive);
        }
    }
    if (!awaiting) {
        tnl_retry_stop(&channel->timer);
        return;
    }
    int verdict = run_timer(channel, &channel->timer, !channel->closed, poll);
    if (verdict == TNL_RETRY_RESEND) {
        resend(channel);
    } else if (verdict == TNL_RETRY_GIVE_UP) {
        give_up(channel);
    }
}

static unsigned state(const tnl_channel *channel)
{
    if (channel->failed) {
        return TNL_FAILED;
    }
    if (channel->exchange.stage == TNL_EXCHANGE_UNSTARTED) {
        return TNL_IDLE;
    }
    if (channel->closed) {
        return TNL_CLOSED;
    }
    if (channel->open) {
        return TNL_OPEN;
    }
    return channel->exchange.stage >= TNL_EXCHANGE_PAUSED ? TNL_HANDSHAKING : TNL_LISTENING;
}

/* Each of these is the bit of the TNL_NEXT_... that has its name. */
enum { DECISIONS = TNL_WANT_LOOKUP | TNL_WANT_AUTHORIZE | TNL_WANT_PASSWORD | TNL_WANT_STORAGE };

static unsigned wants(const tnl_channel *channel, unsigned present_state)
{
    unsigned next = channel->handshake->next;
    unsigned wanted = 0;
    if (tnl_channel_has_work(channel) ||
        (present_state == TNL_LISTENING && next == TNL_NEXT_WORK)) {
        wanted |= TNL_WANT_WORK;
    }
    if (tnl_channel_has_output(channel)) {
        wanted |= TNL_WANT_OUTPUT;
    }
    if (tnl_channel_next_message(channel) != NULL ||
        (tnl_peer_has_closed(channel) && !channel->end_read)) {
        wanted |= TNL_WANT_RECV;
    }
    return wanted | (1U << next & DECISIONS);
}

void tnl_channel_poll(tnl_channel *channel, tnl_poll *poll, uint32_t now_ms)
{
    tnl_channel_clock(channel, now_ms);
    poll->sleep_ms = TNL_FOREVER;
    if (channel->open) {
        time_session(channel, poll);
    }
    time_exchange(channel, poll);
    poll->state = (uint8_t)state(channel);
    poll->wants = (uint8_t)wants(channel, poll->state);
    poll->max_message = channel->open ? channel->max_message : 0;
    poll->error = channel->error;
    poll->session = channel->sessions;
    poll->connection_id = channel->id;
}
