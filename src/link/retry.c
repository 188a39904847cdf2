#include "link/retry.h"

#include "base/bounds.h"
#include "base/inlining.h"

/* Seventeen minutes, so that no sum or multiple below overflows. */
#define LONGEST_SAMPLE 0x100000UL

enum { PAUSE_FOR_WORK = 1000, LONGEST_PAUSE = 8000 };

TNL_ONE_COPY uint32_t tnl_timeout(const tnl_config *config)
{
    return tnl_or_default(config->timeout_ms, 120000);
}

void tnl_count_down(uint32_t *remaining, uint32_t elapsed)
{
    *remaining -= tnl_smaller(*remaining, elapsed);
}

void tnl_round_trip_add(tnl_round_trip *trip, uint32_t sample, bool afresh)
{
    sample = tnl_smaller(sample, LONGEST_SAMPLE);
    if (afresh) {
        trip->mean_x8 = 8 * sample + 1;
        trip->deviation_x4 = sample / 2;
        return;
    }
    uint32_t mean = trip->mean_x8 / 8;
    trip->mean_x8 += sample - mean;
    trip->deviation_x4 += (sample > mean ? sample - mean : mean - sample) - trip->deviation_x4 / 4;
}

uint32_t tnl_first_pause(const tnl_config *config, const tnl_round_trip *trip, tnl_awaited awaited)
{
    uint32_t pause = tnl_round_trip_bound(trip);
    if (awaited == TNL_AWAIT_PEER) {
        /* The peer waits for us too, and no longer than its timeout. */
        pause = tnl_smaller(pause, tnl_timeout(config) / 4);
        pause = tnl_larger(pause, config->retry_ms != 0 ? 0 : PAUSE_FOR_WORK);
    }
    return tnl_larger(tnl_smaller(pause, tnl_or_default(config->retry_max_ms, pause)),
                      config->retry_ms);
}

/* Up to half of a pause, so that a fleet does not resend in step. */
static uint32_t draw_jitter(uint32_t *state, uint32_t pause)
{
    uint32_t random = *state; /* xorshift: it need not be unpredictable */
    random ^= random << 13;
    random ^= random >> 17;
    random ^= random << 5;
    *state = random;
    uint32_t span = 1;
    while (span <= pause / 4) {
        span *= 2;
    }
    return random & (span - 1);
}

int tnl_retry_check(tnl_retry *retry, const tnl_config *config, const tnl_round_trip *trip,
                    tnl_awaited awaited, uint32_t *jitter)
{
    int verdict = TNL_RETRY_WAIT;
    if (!retry->running) {
        retry->running = true;
        /* A link may be so slow that the timeout leaves no time for a resend. */
        retry->patience =
            tnl_larger(tnl_timeout(config), awaited == TNL_AWAIT_PEER ? 0 : 2 * trip->mean_x8);
    } else if (retry->patience == 0) {
        tnl_retry_stop(retry);
        return TNL_RETRY_GIVE_UP;
    } else if (retry->armed) {
        if (retry->pause != 0) {
            return TNL_RETRY_WAIT;
        }
        retry->expiries = (uint8_t)tnl_smaller(retry->expiries + 1U, UINT8_MAX);
        verdict = TNL_RETRY_RESEND;
    }
    /* Where half of all tries fail, doubling with each would make the mean wait unbounded. */
    unsigned doublings = awaited == TNL_AWAIT_LOSSY_ECHO ? retry->expiries / 4U : retry->expiries;
    uint32_t longest =
        tnl_or_default(config->retry_max_ms, tnl_smaller(LONGEST_PAUSE, tnl_timeout(config) / 8));
    uint32_t pause = tnl_first_pause(config, trip, awaited);
    for (; doublings > 0 && pause <= longest / 2; doublings--) {
        pause *= 2;
    }
    retry->pause = pause + draw_jitter(jitter, pause);
    retry->armed = true;
    return verdict;
}
