#include "legacy/words.h"

#include "base/secret.h"

#if TNL_WORD_BITS == 64 && defined(__x86_64__)

/* Four words of a row. Compilers make one carry chain for each word; this makes two for all four,
 * and needs no instruction beyond the first x86-64 cores'. */
static inline tnl_word add_four(tnl_word *sum, const tnl_word *a, tnl_word factor, tnl_word carry)
{
    tnl_word low[3];
    tnl_word high[3];
    tnl_word last;
    tnl_word top;
    __asm__("movq (%[a]), %%rax;   mulq %[factor]; movq %%rax, %[l0]; movq %%rdx, %[h0]\n\t"
            "movq 8(%[a]), %%rax;  mulq %[factor]; movq %%rax, %[l1]; movq %%rdx, %[h1]\n\t"
            "movq 16(%[a]), %%rax; mulq %[factor]; movq %%rax, %[l2]; movq %%rdx, %[h2]\n\t"
            "movq 24(%[a]), %%rax; mulq %[factor]\n\t"
            "addq (%[sum]), %[l0]; adcq 8(%[sum]), %[l1]; adcq 16(%[sum]), %[l2]\n\t"
            "adcq 24(%[sum]), %%rax; adcq $0, %%rdx\n\t"
            "addq %[carry], %[l0]; adcq %[h0], %[l1]; adcq %[h1], %[l2]\n\t"
            "adcq %[h2], %%rax; adcq $0, %%rdx"
            : [l0] "=&r"(low[0]), [l1] "=&r"(low[1]), [l2] "=&r"(low[2]),
              "=&a"(last), [h0] "=&r"(high[0]), [h1] "=&r"(high[1]), [h2] "=&r"(high[2]), "=&d"(top)
            : [sum] "r"(sum), [a] "r"(a), [factor] "r"(factor), [carry] "r"(carry)
            : "cc", "memory");
    sum[0] = low[0];
    sum[1] = low[1];
    sum[2] = low[2];
    sum[3] = last;
    return top;
}

#elif defined(TNL_WORDS_UMAAL) || defined(TNL_WORDS_LONG_MULTIPLY)

static inline tnl_word add_four(tnl_word *sum, const tnl_word *a, tnl_word factor, tnl_word carry)
{
    tnl_word first = tnl_multiply_add(a[0], factor, sum[0], &carry);
    tnl_word second = tnl_multiply_add(a[1], factor, sum[1], &carry);
    sum[0] = first;
    sum[1] = second;
    first = tnl_multiply_add(a[2], factor, sum[2], &carry);
    second = tnl_multiply_add(a[3], factor, sum[3], &carry);
    sum[2] = first;
    sum[3] = second;
    return carry;
}

#endif

tnl_word tnl_words_add_row(tnl_word *sum, const tnl_word *a, tnl_word factor, size_t count)
{
    const tnl_word *end = a + count;
    tnl_word carry = 0;
#if defined(TNL_WORDS_UMAAL) || defined(TNL_WORDS_LONG_MULTIPLY)
    for (const tnl_word *last = end - count % 4; a != last; a += 4, sum += 4) {
        carry = add_four(sum, a, factor, carry);
    }
#endif
    for (; a != end; a++, sum++) {
        *sum = tnl_multiply_add(*a, factor, *sum, &carry);
    }
    return carry;
}

void tnl_words_take_if(tnl_word *out, const tnl_word *in, uint32_t take, size_t count)
{
    tnl_word mask = tnl_mask(take);
    mask |= mask << (TNL_WORD_BITS - 32);
    for (size_t i = 0; i < count; i++) {
        out[i] ^= (out[i] ^ in[i]) & mask;
    }
}
