/* Rathod and Biyani's comparison, on OpenSSL's BIGNUM as in their paper.
 *
 *     exponentiation METHOD RUNS MODULUS BASE EXPONENT
 *
 * The numbers are in hex. Prints the result, and the nanoseconds of the fastest run. The paper's
 * two listings branch on the exponent, which is why they are here and not in the library. */
#define _POSIX_C_SOURCE 199309L /* NOLINT: the name is POSIX's to choose. */

#include <openssl/bn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tinlatch/legacy.h"

static BN_CTX *context;
static BIGNUM *n, *base, *exponent, *result;

/* An instruction counter watches the addresses of these two. */
static volatile int measuring;

__attribute__((noinline)) void lab_enter(void)
{
    measuring = 1;
}

__attribute__((noinline)) void lab_leave(void)
{
    measuring = 0;
}

static void binary(void)
{
    BN_copy(result, base);
    for (int i = BN_num_bits(exponent) - 2; i >= 0; i--) {
        BN_mod_mul(result, result, result, n, context);
        if (BN_is_bit_set(exponent, i)) {
            BN_mod_mul(result, result, base, n, context);
        }
    }
}

/* The paper's ModExp, over either way to do its MonPro. */
static void modexp(void (*monpro)(BIGNUM *, const BIGNUM *))
{
    BIGNUM *message = BN_CTX_get(context);
    BN_mod_lshift(message, base, BN_num_bits(n), n, context);
    BN_mod_lshift(result, BN_value_one(), BN_num_bits(n), n, context);
    for (int i = BN_num_bits(exponent) - 1; i >= 0; i--) {
        monpro(result, result);
        if (BN_is_bit_set(exponent, i)) {
            monpro(result, message);
        }
    }
    monpro(result, BN_value_one());
}

static BIGNUM *n_prime, *t, *m;

static void monpro_as_printed(BIGNUM *a, const BIGNUM *b)
{
    int bits = BN_num_bits(n);
    BN_mul(t, a, b, context);
    BN_copy(a, t);
    BN_mask_bits(a, bits);
    BN_mul(m, a, n_prime, context);
    BN_mask_bits(m, bits);
    BN_mul(a, m, n, context);
    BN_add(a, a, t);
    BN_rshift(a, a, bits);
    if (BN_cmp(a, n) >= 0) {
        BN_sub(a, a, n);
    }
}

static void montgomery(void)
{
    n_prime = BN_CTX_get(context);
    t = BN_CTX_get(context);
    m = BN_CTX_get(context);
    BN_lshift(t, BN_value_one(), BN_num_bits(n));
    BN_mod_inverse(m, n, t, context);
    BN_sub(n_prime, t, m);
    modexp(monpro_as_printed);
}

static BN_MONT_CTX *words;

static void monpro_by_words(BIGNUM *a, const BIGNUM *b)
{
    BN_mod_mul_montgomery(a, a, b, words, context);
}

static void wordwise(void)
{
    words = BN_MONT_CTX_new();
    BN_MONT_CTX_set(words, n, context);
    modexp(monpro_by_words);
    BN_MONT_CTX_free(words);
}

static void openssl(void)
{
    BN_mod_exp_mont_consttime(result, base, exponent, n, context, NULL);
}

static void tinlatch(void)
{
    static uint8_t p[TNL_FFDH_MAX_SIZE];
    static uint8_t g[TNL_FFDH_MAX_SIZE];
    static uint8_t secret[TNL_FFDH_MAX_SIZE];
    static uint8_t out[TNL_FFDH_MAX_SIZE];
    static uint8_t descriptor[TNL_FFDH_DESCRIPTOR_SIZE];
    static uint8_t memory[TNL_FFDH_JOB(TNL_FFDH_MAX_SIZE) + sizeof(void *)];
    tnl_ffdh_group group = {.name = "", .p = p, .g = g};
    group.size = (uint16_t)BN_bn2bin(n, p);
    group.g_size = (uint16_t)BN_bn2bin(base, g);
    group.secret_size = (uint16_t)BN_bn2bin(exponent, secret);
    const tnl_dh *dh = NULL;
    tnl_ffdh_describe(&dh, descriptor, sizeof descriptor, &group);
    tnl_dh_public_key(dh, out, secret, memory, sizeof memory);
    BN_bin2bn(out, group.size, result);
}

static const struct {
    const char *name;
    void (*run)(void);
} methods[] = {
    {"binary", binary},   {"montgomery", montgomery}, {"wordwise", wordwise},
    {"openssl", openssl}, {"tinlatch", tinlatch},
};

static long long fastest(void (*run)(void), long runs)
{
    long long best = 0;
    for (long i = 0; i < runs; i++) {
        struct timespec start;
        struct timespec end;
        BN_CTX_start(context);
        clock_gettime(CLOCK_MONOTONIC, &start);
        lab_enter();
        run();
        lab_leave();
        clock_gettime(CLOCK_MONOTONIC, &end);
        BN_CTX_end(context);
        long long time = (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec;
        best = i == 0 || time < best ? time : best;
    }
    return best;
}

int main(int count, char **arguments)
{
    context = BN_CTX_new();
    result = BN_new();
    if (count != 6 || !BN_hex2bn(&n, arguments[3]) || !BN_hex2bn(&base, arguments[4]) ||
        !BN_hex2bn(&exponent, arguments[5])) {
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (strcmp(arguments[1], methods[i].name) == 0) {
            long long time = fastest(methods[i].run, strtol(arguments[2], NULL, 10));
            printf("\n%s %lld\n", BN_bn2hex(result), time);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
