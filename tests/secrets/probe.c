#include "probe.h"

#include "base/bytes.h"
#include "base/secret.h"

static uint32_t random_state;
static int failed_line;
static uint32_t *next_entry, *log_end;

void seed_secrets(uint32_t seed)
{
    random_state = seed;
    failed_line = 0;
}

void make_secret(uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        random_state ^= random_state << 13;
        random_state ^= random_state >> 17;
        random_state ^= random_state << 5;
        out[i] = (uint8_t)random_state;
    }
#ifdef TNL_CHECK_SECRETS
    VALGRIND_MAKE_MEM_UNDEFINED(out, size);
#endif
}

bool secret_random(void *context, uint8_t *out, size_t size)
{
    (void)context;
    if (size == 4) {
        tnl_store(out, UINT32_C(0x12345678), 4);
    } else {
        make_secret(out, size);
    }
    return true;
}

void expect(bool condition, int line)
{
    if (!condition && failed_line == 0) {
        failed_line = line;
    }
}

int outcome(void)
{
    return failed_line;
}

void open_log(uint32_t *log, size_t capacity)
{
    next_entry = log;
    log_end = log + capacity;
}

#ifdef TNL_CHECK_SECRETS
void show_memory(const char *label, const uint8_t *memory, size_t size)
{
    if (VALGRIND_CHECK_MEM_IS_DEFINED(memory, size) != 0) {
        VALGRIND_PRINTF("a secret is in %s\n", label);
    }
}
#else
uint32_t *begin_entry(const char *label, size_t count)
{
    uint32_t *entry = next_entry;
    entry[0] = (uint32_t)(uintptr_t)label;
    entry[1] = SHORT_OF_MEMORY ? 1 : (uint32_t)count;
    next_entry += 2 + entry[1];
    EXPECT(next_entry + 2 + (SHORT_OF_MEMORY ? 1 : 4096) < log_end);
    if (outcome() != 0) {
        next_entry = entry;
    }
    return entry + 2;
}

void show_memory(const char *label, const uint8_t *memory, size_t size)
{
    size_t count = (size + 3) / 4;
    uint32_t *entry = begin_entry(label, count);
    for (size_t i = 0; i < count; i++) {
        put_word(entry, i, tnl_load(memory + 4 * i, i + 1 < count ? 4 : size - 4 * i));
    }
}
#endif
