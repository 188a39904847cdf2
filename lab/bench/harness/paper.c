/* Our nearest operations to those of the Julia paper's table 2, as blocking calls. */
#include "curve/multiple.h"
#include "curve/sum.h"
#include "symmetric/strobe.h"

static tnl_multiple_job multiple;

/* t*S, which stays here for bench_add. */
void bench_multiply(const uint8_t t[17], const uint8_t key[32], const uint8_t prepared[32])
{
    tnl_multiple_start_bits(&multiple, t, 129, key, prepared);
    while (!tnl_multiple_step(&multiple)) {
    }
    tnl_multiple_settle(&multiple);
}

/* The Montgomery u of t*S + E. */
int bench_add(uint8_t u[32], const uint8_t e[32])
{
    tnl_sum_job job;
    tnl_sum_start(&job, &multiple.as.point, e);
    while (!tnl_sum_step(&job)) {
    }
    return tnl_sum_finish(u, &job);
}

void bench_hash(uint8_t digest[32], const uint8_t data[32])
{
    tnl_strobe_xoodoo strobe;
    tnl_strobe_xoodoo_init(&strobe, "hash");
    tnl_strobe_absorb(&strobe.head, TNL_STROBE_AD, data, 32);
    tnl_strobe_squeeze(&strobe.head, TNL_STROBE_PRF, digest, 32);
}
