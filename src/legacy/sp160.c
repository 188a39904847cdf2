#include "legacy/sp160.h"

#include "base/bytes.h"
#include "base/secret.h"

typedef tnl_sp160_field element;

enum { REFUSED, CHECKING, MULTIPLYING, INVERTING };
enum { SIZE = TNL_DH_sp160_KEY, SCALAR_BITS = 8 * TNL_DH_sp160_SECRET, BASE_X = 6 };
enum { WINDOW_BITS = 9, WINDOWS = 17 };
#define LAST_LIMB_OF_P_PLUS_1 UINT32_C(0xc8000000)

/* In Montgomery form, that is times 2^160 mod p: 1, the curve's b, and 2^160. */
static const element one = {{0x00000001, 0x00000000, 0x00000000, 0x00000000, 0x38000000}};
static const element curve_b = {{0x00001d63, 0x00000000, 0x00000000, 0x00000000, 0xa8000000}};
static const element radix = {{0xae147ae2, 0x147ae147, 0x7ae147ae, 0xe147ae14, 0xb7ae147a}};

static void set_small(element *out, uint32_t value)
{
    tnl_wipe(out, sizeof *out);
    out->limb[0] = value;
}

/* Brings a below p, and returns 1 if it was not. Subtracting p adds 1 to the lowest limb. */
static uint32_t reduce(element *a)
{
    uint32_t carry = 1;
    for (size_t i = 0; i + 1 < TNL_SP160_LIMBS; i++) {
        carry = (a->limb[i] & ~(a->limb[i] + carry)) >> 31;
    }
    uint32_t *last = &a->limb[TNL_SP160_LIMBS - 1];
    uint32_t over = ((*last >> 24) + (((*last & 0xffffff) + carry) >> 24) + 56) >> 8;
    *last -= LAST_LIMB_OF_P_PLUS_1 & tnl_mask(over);
    carry = over;
    for (size_t i = 0; i < TNL_SP160_LIMBS; i++) {
        uint32_t limb = a->limb[i];
        a->limb[i] = limb + carry;
        carry = (limb & ~a->limb[i]) >> 31;
    }
    return over;
}

/* The verdict is declassified. */
static bool is_zero(element *a)
{
    reduce(a);
    return tnl_is_zero((const uint8_t *)a->limb, sizeof a->limb);
}

static void swap_if(element *a, element *b, uint32_t mask)
{
    for (size_t i = 0; i < TNL_SP160_LIMBS; i++) {
        uint32_t difference = (a->limb[i] ^ b->limb[i]) & mask;
        a->limb[i] ^= difference;
        b->limb[i] ^= difference;
    }
}

/* out = a - 3 * b; out may alias a only. */
static void subtract_thrice(element *out, const element *a, const element *b)
{
    tnl_sp160_sub(out, a, b);
    tnl_sp160_sub(out, out, b);
    tnl_sp160_sub(out, out, b);
}

/* q += p, where q - p has the x-coordinate `difference`. This is the additive form of Brier and
 * Joye's formula, which also holds if p, q or their sum is the identity, and for a difference of 0:
 *
 *     x = 2 (xp zq + xq zp) (xp xq - 3 zp zq) + 4b (zp zq)^2 - difference * z
 *     z = (xp zq - xq zp)^2 */
static void add_points(tnl_sp160_point *q, const tnl_sp160_point *p, const element *difference,
                       element t[3])
{
    tnl_sp160_mul(&t[0], &p->x, &q->z);
    tnl_sp160_mul(&t[1], &q->x, &p->z);
    tnl_sp160_mul(&t[2], &p->z, &q->z);
    tnl_sp160_mul(&q->x, &p->x, &q->x);
    tnl_sp160_sub(&q->z, &t[0], &t[1]);
    tnl_sp160_square(&q->z, &q->z);

    tnl_sp160_add(&t[0], &t[0], &t[1]);
    subtract_thrice(&q->x, &q->x, &t[2]);
    tnl_sp160_mul(&q->x, &q->x, &t[0]);
    tnl_sp160_square(&t[2], &t[2]);
    tnl_sp160_mul(&t[2], &t[2], &curve_b);
    tnl_sp160_add(&t[2], &t[2], &t[2]);
    tnl_sp160_add(&q->x, &q->x, &t[2]);
    tnl_sp160_add(&q->x, &q->x, &q->x);
    tnl_sp160_mul(&t[0], difference, &q->z);
    tnl_sp160_sub(&q->x, &q->x, &t[0]);
}

/* With w = 2xz and v = 4b z^2: x' = (x^2 + 3z^2)^2 - wv, z' = 2w (x^2 - 3z^2) + v z^2. */
static void double_point(tnl_sp160_point *p, element t[3])
{
    element *w = &t[0];
    element *v = &t[1];
    tnl_sp160_mul(w, &p->x, &p->z);
    tnl_sp160_add(w, w, w);
    tnl_sp160_square(&p->x, &p->x);
    tnl_sp160_square(&p->z, &p->z);
    tnl_sp160_add(v, &p->z, &p->z);
    tnl_sp160_add(v, v, &p->z);
    tnl_sp160_sub(&t[2], &p->x, v);
    tnl_sp160_add(&p->x, &p->x, v);
    tnl_sp160_add(v, v, &p->z);
    tnl_sp160_mul(v, v, &curve_b);

    tnl_sp160_mul(&t[2], &t[2], w);
    tnl_sp160_add(&t[2], &t[2], &t[2]);
    tnl_sp160_mul(&p->z, &p->z, v);
    tnl_sp160_add(&p->z, &p->z, &t[2]);
    tnl_sp160_square(&p->x, &p->x);
    tnl_sp160_mul(w, w, v);
    tnl_sp160_sub(&p->x, &p->x, w);
}

static void start_ladder(tnl_sp160_job *job)
{
    tnl_copy(&job->low.x, &one, sizeof one);
    set_small(&job->low.z, 0);
    tnl_copy(&job->as.high.x, &job->base, sizeof one);
    tnl_copy(&job->as.high.z, &one, sizeof one);
    job->phase = MULTIPLYING;
    job->remaining = 2 * SCALAR_BITS;
}

static void swap_points_if(tnl_sp160_job *job, uint32_t mask)
{
    swap_if(&job->low.x, &job->as.high.x, mask);
    swap_if(&job->low.z, &job->as.high.z, mask);
}

/* Each bit of the scalar takes two steps, which keeps them short where products are slow. */
static void ladder_step(tnl_sp160_job *job)
{
    element scratch[3];
    unsigned bit = job->remaining / 2U;
    uint32_t mask = tnl_mask((uint32_t)(job->scalar[bit / 8] >> bit % 8) & 1);
    if (job->remaining % 2U) {
        swap_points_if(job, mask);
        add_points(&job->as.high, &job->low, &job->base, scratch);
    } else {
        double_point(&job->low, scratch);
        swap_points_if(job, mask);
    }
    tnl_wipe(scratch, sizeof scratch);
}

static void start_power(tnl_sp160_job *job, uint8_t phase)
{
    job->phase = phase;
    job->remaining = WINDOWS + WINDOW_BITS - 1;
}

/* Raises low.z to (p - 3) / 4, which serves both Euler's criterion and the inverse. In binary that
 * is 11000 and then 153 ones, which are taken nine at a time. */
static void power_step(tnl_sp160_job *job)
{
    const element *z = &job->low.z;
    element *window = &job->as.power.window;
    element *value = &job->as.power.value;
    if (job->remaining < WINDOWS) {
        for (unsigned i = 0; i < WINDOW_BITS; i++) {
            tnl_sp160_square(value, value);
        }
        tnl_sp160_mul(value, value, window);
    } else if (job->remaining < WINDOWS + WINDOW_BITS - 2) { /* another one in the window */
        tnl_sp160_square(window, window);
        tnl_sp160_mul(window, window, z);
    } else { /* window = z^3, value = z^24 */
        tnl_sp160_square(value, z);
        tnl_sp160_mul(window, value, z);
        tnl_sp160_square(value, window);
        tnl_sp160_square(value, value);
        tnl_sp160_square(value, value);
    }
}

/* Whether low.z^((p - 1) / 2) is 1. No point has y = 0, since the order is odd. */
static bool power_shows_a_square(tnl_sp160_job *job)
{
    element *value = &job->as.power.value;
    tnl_sp160_square(value, value);
    tnl_sp160_mul(value, value, &job->low.z);
    tnl_sp160_sub(value, value, &one);
    return is_zero(value);
}

void tnl_sp160_start(tnl_sp160_job *job, const uint8_t scalar[20], const uint8_t *x)
{
    element *base = &job->base;
    tnl_copy(job->scalar, scalar, sizeof job->scalar);
    if (x == NULL) {
        set_small(base, BASE_X);
        tnl_sp160_mul(base, base, &radix);
        start_ladder(job);
        return;
    }
    for (size_t i = 0; i < TNL_SP160_LIMBS; i++) {
        base->limb[i] = tnl_load(x + 4 * i, 4);
    }
    uint32_t too_large = reduce(base);
    tnl_declassify(&too_large, sizeof too_large);
    if (too_large) {
        job->phase = REFUSED;
        return;
    }
    tnl_sp160_mul(base, base, &radix);

    element *y_squared = &job->low.z;
    tnl_sp160_square(y_squared, base);
    subtract_thrice(y_squared, y_squared, &one);
    tnl_sp160_mul(y_squared, y_squared, base);
    tnl_sp160_add(y_squared, y_squared, &curve_b);
    start_power(job, CHECKING);
}

bool tnl_sp160_step(tnl_sp160_job *job)
{
    if (job->phase == REFUSED || job->remaining == 0) {
        return true;
    }
    job->remaining--;
    if (job->phase == MULTIPLYING) {
        ladder_step(job);
        if (job->remaining == 0) {
            tnl_wipe(job->scalar, sizeof job->scalar);
            start_power(job, INVERTING);
        }
        return false;
    }
    power_step(job);
    if (job->phase == CHECKING && job->remaining == 0) {
        job->phase = REFUSED;
        if (power_shows_a_square(job)) {
            start_ladder(job);
        }
    }
    return job->remaining == 0;
}

bool tnl_sp160_finish(uint8_t shared[20], tnl_sp160_job *job)
{
    bool accepted = job->phase == INVERTING && job->remaining == 0 && !is_zero(&job->low.z);
    tnl_wipe(shared, SIZE);
    if (accepted) {
        element *x = &job->as.power.value;
        tnl_sp160_square(x, x);
        tnl_sp160_square(x, x);
        tnl_sp160_mul(x, x, &job->low.z); /* z^(p - 2) */
        tnl_sp160_mul(x, x, &job->low.x);
        set_small(&job->low.z, 1);
        tnl_sp160_mul(x, x, &job->low.z); /* out of Montgomery form */
        reduce(x);
        for (size_t i = 0; i < TNL_SP160_LIMBS; i++) {
            tnl_store(shared + 4 * i, x->limb[i], 4);
        }
    }
    tnl_wipe(job, sizeof *job);
    return accepted;
}
