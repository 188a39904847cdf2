/* Exponentiation by a fixed window of four bits, with masked look-ups. */
#include "legacy/ffdh.h"

#include "base/bytes.h"
#include "legacy/montgomery.h"

typedef struct {
    tnl_montgomery montgomery;
    const tnl_ffdh_group *group;
    const uint8_t *secret;
    const uint8_t *peer;
    uint16_t index; /* progress within the phase */
    uint8_t part;   /* progress within one index */
    uint8_t phase;
    bool checking; /* The exponent is q, not the secret. */
    bool valid;
    tnl_word numbers[];
} ffdh_job;

enum { WINDOW = 4, POWERS = 1 << WINDOW };

/* The job's numbers. The table of powers begins with Montgomery's 1. */
enum {
    MODULUS = TNL_MONTGOMERY_MODULUS,
    VALUE = TNL_MONTGOMERY_VALUE,
    TABLE = TNL_MONTGOMERY_ONE,
    BASE = TABLE + 1,
    FACTOR = TABLE + POWERS,
    NUMBERS
};

TNL_STATIC_ASSERT(ffdh_size, sizeof(ffdh_job) + NUMBERS * TNL_FFDH_MAX_SIZE <=
                                 TNL_FFDH_JOB(TNL_FFDH_MAX_SIZE));

/* Indices into phases. */
enum {
    LOAD_MODULUS,
    LOAD_BASE,
    CHECK_RANGE,
    MAKE_TWO,
    MAKE_RADIX,
    FILL_TABLE,
    RAISE,
    LEAVE,
    JUDGE,
    WIPE,
    DONE
};

static tnl_word *number(ffdh_job *job, size_t which)
{
    return &job->numbers[which * job->montgomery.count];
}

static void copy(ffdh_job *job, size_t to, size_t from)
{
    tnl_copy(number(job, to), number(job, from), job->group->size);
}

static void enter(ffdh_job *job, uint8_t phase)
{
    job->phase = phase;
    job->index = 0;
}

static bool multiply(ffdh_job *job, size_t factor)
{
    return tnl_montgomery_step(&job->montgomery, job->numbers, number(job, factor));
}

static bool square(ffdh_job *job)
{
    return tnl_montgomery_step(&job->montgomery, job->numbers, NULL);
}

/* A unit of work has room to convert this many bytes. */
enum { CHUNK = 256 };

/* Reads the next chunk of a big-endian number, which may be shorter than p. True after the last. */
static bool load(ffdh_job *job, size_t which, const uint8_t *bytes, size_t size)
{
    tnl_word *words = number(job, which);
    size_t i = job->index;
    do {
        tnl_word word = 0;
        for (size_t place = i + sizeof word; place > i; place--) {
            word = word << 8 | (place <= size ? bytes[size - place] : 0U);
        }
        words[i / sizeof word] = word;
        i += sizeof word;
    } while (i < job->group->size && i % CHUNK != 0);
    job->index = (uint16_t)i;
    return i == job->group->size;
}

static void load_modulus(ffdh_job *job)
{
    if (load(job, MODULUS, job->group->p, job->group->size)) {
        tnl_montgomery_init(&job->montgomery, job->numbers, job->montgomery.count);
        enter(job, LOAD_BASE);
    }
}

static void load_base(ffdh_job *job)
{
    const tnl_ffdh_group *group = job->group;
    if (job->peer == NULL ? load(job, BASE, group->g, group->g_size)
                          : load(job, BASE, job->peer, group->size)) {
        enter(job, CHECK_RANGE);
    }
}

/* Requires 1 < base < p - 1. */
static void check_range_vartime(ffdh_job *job)
{
    const tnl_word *base = number(job, BASE);
    const tnl_word *p = number(job, MODULUS);
    size_t top = job->montgomery.count - 1;
    size_t i = top;
    while (i > 0 && base[i] == p[i]) {
        i--;
    }
    while (top > 0 && base[top] == 0) {
        top--;
    }
    bool in_range = base[i] < p[i] - (i == 0) && (top > 0 || base[0] > 1);
    enter(job, in_range ? MAKE_TWO : WIPE);
}

/* Montgomery's 2 is twice its 1, and fits since p > R/2. */
static void make_two(ffdh_job *job)
{
    const tnl_word *one = number(job, TABLE);
    tnl_word *two = number(job, FACTOR);
    tnl_word below = 0;
    for (size_t i = 0; i < job->montgomery.count; i++) {
        two[i] = one[i] << 1 | below >> (TNL_WORD_BITS - 1);
        below = one[i];
    }
    copy(job, VALUE, FACTOR);
    job->phase = MAKE_RADIX;
    job->index = 1;
}

/* Raises 2^index to R, so that no group stores R^2 mod p: by doublings up to the odd part of the
 * bit length, and then by squarings. */
static void make_radix(ffdh_job *job)
{
    unsigned bits = 8U * job->group->size;
    unsigned odd = bits;
    while (odd % 2 == 0) {
        odd /= 2;
    }
    if (job->index == bits) {
        enter(job, FILL_TABLE);
    } else if (job->index < odd) {
        job->index = (uint16_t)(job->index + multiply(job, FACTOR));
    } else if (square(job)) {
        job->index = (uint16_t)(2 * job->index);
    }
}

/* The first product brings the base into Montgomery's form, in place. */
static void fill_table(ffdh_job *job)
{
    if (job->part == 0) {
        job->part = multiply(job, BASE);
        return;
    }
    job->part = 0;
    copy(job, BASE + job->index, VALUE);
    if (++job->index == POWERS - 1) {
        copy(job, VALUE, TABLE);
        enter(job, RAISE);
    }
}

/* The parts of a digit: the squarings, a look at every power, and the multiplication. */
enum { LOOK_UP = WINDOW, MULTIPLY = LOOK_UP + POWERS };

static void look_up(ffdh_job *job, uint32_t digit)
{
    size_t count = job->montgomery.count;
    size_t spent = 0;
    do {
        unsigned power = job->part++ - (unsigned)LOOK_UP;
        uint32_t same = ((digit ^ power) - 1) >> WINDOW & 1;
        tnl_words_take_if(number(job, FACTOR), number(job, TABLE + power), same, count);
        spent += 2 * count;
    } while (job->part < MULTIPLY && spent + 2 * count <= TNL_PRODUCTS_PER_UNIT);
}

static void raise_base(ffdh_job *job)
{
    const uint8_t *exponent = job->checking ? job->group->q : job->secret;
    unsigned digits = 2U * (job->checking ? job->group->q_size : job->group->secret_size);
    if (job->index == digits) {
        tnl_wipe(number(job, FACTOR), job->group->size);
        *number(job, FACTOR) = 1;
        enter(job, LEAVE);
    } else if (job->part < LOOK_UP) {
        job->part = job->index == 0 ? LOOK_UP : (uint8_t)(job->part + square(job));
    } else if (job->part < MULTIPLY) {
        uint32_t byte = exponent[job->index / 2];
        look_up(job, job->index % 2 == 0 ? byte >> WINDOW : byte % POWERS);
    } else if (multiply(job, FACTOR)) {
        job->part = 0;
        job->index++;
    }
}

/* The result is no multiple of p, so it leaves Montgomery's form fully reduced. */
static void leave(ffdh_job *job)
{
    if (multiply(job, FACTOR)) {
        enter(job, JUDGE);
    }
}

/* peer^q must be 1, and peer^secret must not. */
static void judge(ffdh_job *job)
{
    const tnl_word *value = number(job, VALUE);
    tnl_word difference = value[0] ^ 1;
    for (size_t i = 1; i < job->montgomery.count; i++) {
        difference |= value[i];
    }
    bool one = tnl_is_zero((const uint8_t *)&difference, sizeof difference);
    tnl_wipe(&difference, sizeof difference);
    if (job->checking && one) {
        job->checking = false;
        copy(job, VALUE, TABLE);
        enter(job, RAISE);
    } else {
        job->valid = !job->checking && !one;
        enter(job, WIPE);
    }
}

/* A large job is too much to wipe in one call. This leaves only the result. */
static void wipe(ffdh_job *job)
{
    if (job->index != VALUE || !job->valid) {
        tnl_wipe(number(job, job->index), job->group->size);
    }
    if (++job->index == NUMBERS) {
        enter(job, DONE);
    }
}

static void (*const phases[DONE])(ffdh_job *) = {
    load_modulus, load_base,  check_range_vartime, make_two,
    make_radix,   fill_table, raise_base,          leave,
    judge,        wipe,
};

void tnl_ffdh_start(const tnl_dh *dh, void *memory, const uint8_t *secret, const uint8_t *peer)
{
    const tnl_ffdh_group *group = dh->group;
    ffdh_job *job = memory;
    tnl_wipe(job, sizeof *job);
    job->montgomery.count = group->size / sizeof(tnl_word);
    job->group = group;
    job->secret = secret;
    job->peer = peer;
    job->checking = peer != NULL && group->q != NULL;
}

bool tnl_ffdh_step(void *memory)
{
    ffdh_job *job = memory;
    phases[job->phase](job);
    return job->phase == DONE;
}

bool tnl_ffdh_finish(uint8_t *out, void *memory)
{
    ffdh_job *job = memory;
    bool valid = job->valid;
    tnl_word *value = number(job, VALUE);
    uint8_t *next = out + job->group->size;
    while (next != out) {
        tnl_word word = *value;
        *(volatile tnl_word *)value++ = 0;
        for (size_t i = 0; i < sizeof word; i += 4, word = word >> 16 >> 16) {
            *--next = (uint8_t)word;
            *--next = (uint8_t)(word >> 8);
            *--next = (uint8_t)(word >> 16);
            *--next = (uint8_t)(word >> 24);
        }
    }
    tnl_wipe(job, sizeof *job);
    return valid;
}

static bool fits(const tnl_ffdh_group *group)
{
    size_t size = group->size;
    if (group->name == NULL || group->p == NULL || group->g == NULL ||
        (group->q == NULL) != (group->q_size == 0)) {
        return false;
    }
    return size >= TNL_FFDH_MIN_SIZE && size <= TNL_FFDH_MAX_SIZE && size % 8 == 0 &&
           group->p[0] >= 0x80 && group->p[size - 1] % 2 == 1 && group->g_size <= size &&
           group->q_size <= size && group->secret_size >= 20 && group->secret_size <= size;
}

TNL_STATIC_ASSERT(ffdh_descriptor, sizeof(tnl_dh) + sizeof(void *) <= TNL_FFDH_DESCRIPTOR_SIZE);

tnl_status tnl_ffdh_describe(const tnl_dh **dh, void *memory, size_t size,
                             const tnl_ffdh_group *group)
{
    if (dh == NULL) {
        return TNL_ERR_ARGUMENT;
    }
    *dh = NULL;
    if (memory == NULL || group == NULL || !fits(group)) {
        return TNL_ERR_ARGUMENT;
    }
    if (size < TNL_FFDH_DESCRIPTOR_SIZE) {
        return TNL_ERR_SIZE;
    }
    tnl_dh *made = tnl_align(memory);
    made->name = group->name;
    made->group = group;
    made->key_size = group->size;
    made->secret_size = group->secret_size;
    made->shared_size = group->size;
    made->job_size = (uint16_t)TNL_FFDH_JOB(group->size);
    made->start = tnl_ffdh_start;
    made->step = tnl_ffdh_step;
    made->finish = tnl_ffdh_finish;
    *dh = made;
    return TNL_OK;
}
