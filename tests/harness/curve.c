/* Each job from start to finish. The job is the caller's buffer, so that a test can fill it with
 * junk before and see it wiped afterwards. */
#include "base/bytes.h"
#include "curve/decode.h"
#include "curve/keygen.h"
#include "curve/multiple.h"
#include "curve/prepare.h"
#include "curve/sum.h"
#include "curve/x25519.h"

/* Some step functions are inline, and have no symbol of their own. */
#define JOB(name)                                                                                  \
    int size_of_##name(void)                                                                       \
    {                                                                                              \
        return (int)sizeof(tnl_##name##_job);                                                      \
    }                                                                                              \
    int step_##name(tnl_##name##_job *job)                                                         \
    {                                                                                              \
        return tnl_##name##_step(job);                                                             \
    }

JOB(invert)
JOB(x25519)
JOB(keygen)
JOB(decode)
JOB(multiple)
JOB(multiple_vartime)
JOB(sum)
JOB(prepare)

/* A field operation whose operands are chosen from one array, so that they can alias. */
void operate_in_place(int operation, tnl_field *slot, size_t out, size_t a, size_t b)
{
    static void (*const binary[])(tnl_field *, const tnl_field *, const tnl_field *) = {
        tnl_field_mul, tnl_field_add, tnl_field_sub};
    if (operation < 3) {
        binary[operation](&slot[out], &slot[a], &slot[b]);
    } else if (operation == 3) {
        tnl_field_square(&slot[out], &slot[a]);
    } else {
        tnl_field_mul_small(&slot[out], &slot[a], 121666);
    }
}

int run_invert(tnl_invert_job *job, tnl_field *out, const tnl_field *a)
{
    tnl_invert_start(job, a);
    while (!tnl_invert_step(job)) {
    }
    tnl_invert_finish(out, job);
    return true;
}

int run_x25519(tnl_x25519_job *job, uint8_t *out, const uint8_t *scalar, const uint8_t *u)
{
    tnl_x25519_start(job, scalar, u);
    while (!tnl_x25519_step(job)) {
    }
    return tnl_x25519_finish(out, job);
}

int run_keygen(tnl_keygen_job *job, uint8_t *out, const uint8_t *scalar, int montgomery)
{
    tnl_keygen_start(job, scalar);
    while (!tnl_keygen_step(job)) {
    }
    return montgomery ? tnl_keygen_finish_u(out, job) : tnl_keygen_finish(out, job);
}

int run_decode(tnl_decode_job *job, uint8_t *out, const uint8_t *key)
{
    tnl_decode_start(job, key);
    while (!tnl_decode_step(job)) {
    }
    return tnl_decode_finish(out, job);
}

int run_multiple(tnl_multiple_job *job, tnl_point *out, const uint8_t *t, const uint8_t *key,
                 const uint8_t *prepared)
{
    tnl_multiple_start_bits(job, t, 129, key, prepared);
    while (!tnl_multiple_step(job)) {
    }
    tnl_copy(out, tnl_multiple_settle(job), sizeof *out);
    tnl_wipe(job, sizeof *job);
    return true;
}

/* The table starts offset bytes into its buffer. */
int run_multiple_vartime(tnl_multiple_vartime_job *job, tnl_point *out, const uint8_t *t,
                         const uint8_t *key, const uint8_t *prepared, const uint8_t *table,
                         size_t offset)
{
    tnl_multiple_vartime_start(job, t, key, prepared, table + offset);
    while (!tnl_multiple_vartime_step(job)) {
    }
    tnl_copy(out, tnl_multiple_vartime_settle(job), sizeof *out);
    tnl_wipe(job, sizeof *job);
    return true;
}

int run_sum(tnl_sum_job *job, uint8_t *out, const tnl_point *q, const uint8_t *e)
{
    tnl_sum_start(job, q, e);
    while (!tnl_sum_step(job)) {
    }
    return tnl_sum_finish(out, job);
}
