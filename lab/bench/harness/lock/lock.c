/* examples/smart_lock on a board of pure memory, which lab/bench/lock.py drives step by step. */
/* NOLINTBEGIN(bugprone-suspicious-include): its functions and its state are static. */
#define main lock_main
#include "../../../../examples/smart_lock/smart_lock.c"
#undef main
#include "../../../../examples/smart_lock/guests.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "base/bytes.h"

enum { PAGE_WORDS = 256, PAGES = 2, FRAME_SIZE = RADIO_ADDRESS_SIZE + RADIO_MTU };

static uint32_t flash[PAGES * PAGE_WORDS];
static uint32_t flash_operations_left; /* until the power fails */
static uint32_t clock_ms, random_state;
static bool bolt, button, has_input;
static uint8_t input[FRAME_SIZE], output[FRAME_SIZE];
static radio_packet received = {input, input + RADIO_ADDRESS_SIZE, 0};
static size_t output_size;

uint8_t device_password_record[TNL_PASSWORD_RECORD_SIZE];

static bool has_power(void)
{
    flash_operations_left -= flash_operations_left > 0;
    return flash_operations_left > 0;
}

static void write_word(const uint32_t *word, uint32_t value)
{
    if (has_power()) {
        flash[word - flash] &= value;
    }
}

static void erase_page(const uint32_t *page)
{
    volatile uint32_t *words = &flash[page - flash];
    for (size_t i = has_power() ? PAGE_WORDS : 0; i-- > 0;) {
        words[i] = UINT32_MAX;
    }
}

const store_flash board_flash = {flash, PAGE_WORDS, PAGES, write_word, erase_page};

bool board_button_is_down(void)
{
    return button;
}

uint32_t board_millis(void)
{
    return clock_ms;
}

void board_sleep(uint32_t ms)
{
    clock_ms += ms;
}

/* Xorshift, so that runs repeat. */
bool board_random(void *context, uint8_t *out, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++) {
        random_state ^= random_state << 13;
        random_state ^= random_state >> 17;
        random_state ^= random_state << 5;
        out[i] = (uint8_t)random_state;
    }
    return true;
}

void board_set_bolt(bool open)
{
    bolt = open;
}

void radio_send(const uint8_t *address, const uint8_t *bytes, size_t size)
{
    tnl_copy(output, address, RADIO_ADDRESS_SIZE);
    tnl_copy(output + RADIO_ADDRESS_SIZE, bytes, size);
    output_size = size > 0 ? RADIO_ADDRESS_SIZE + size : 0;
}

const radio_packet *radio_receive(void)
{
    const radio_packet *packet = has_input ? &received : NULL;
    has_input = false;
    return packet;
}

void bench_manufacture(const uint8_t *record, uint32_t seed)
{
    tnl_wipe(flash, sizeof flash);
    tnl_copy(device_password_record, record, sizeof device_password_record);
    random_state = seed;
}

/* The power fails just before that many more writes and erasures are complete. */
void bench_supply(uint32_t operations)
{
    flash_operations_left = operations;
}

int bench_has_power(void)
{
    return flash_operations_left > 0;
}

int bench_boot(int button_is_down)
{
    tnl_wipe(challenges, sizeof challenges);
    unlocked = bolt = has_input = false;
    button = button_is_down;
    return start();
}

void bench_give(const uint8_t *frame, size_t size)
{
    tnl_copy(input, frame, size);
    received.size = size - RADIO_ADDRESS_SIZE;
    has_input = true;
}

/* Steps until there is output, and returns its size; or 0 once the lock would sleep. */
int bench_run(uint8_t frame[FRAME_SIZE], uint32_t now_ms)
{
    clock_ms = now_ms;
    output_size = 0;
    while (step() == 0 && output_size == 0) {
    }
    tnl_copy(frame, output, output_size);
    return (int)output_size;
}

/* All of it, from a sample of what a lock has stored. */
void bench_write_flash(const uint8_t *in)
{
    tnl_copy(flash, in, sizeof flash);
}

void bench_read_flash(uint8_t *out)
{
    tnl_copy(out, flash, sizeof flash);
}

int bench_failures(void)
{
    tnl_guard_state state;
    tnl_guard_poll(&guard, &state, clock_ms);
    return state.failures;
}

int bench_bolt(void)
{
    return bolt;
}

int bench_half_open(void)
{
    return (int)tnl_endpoint_tally(endpoint, TNL_TALLY_HALF_OPEN);
}

int bench_endpoint_ram(void)
{
    return sizeof endpoint_memory + sizeof(tnl_endpoint *) + sizeof guard;
}

int bench_application_ram(void)
{
    size_t for_guests =
        sizeof rules + sizeof own_id + sizeof seconds + sizeof counted_ms + sizeof guests;
    return (int)(sizeof secret_key + sizeof public_key + sizeof callers_key + sizeof challenges +
                 sizeof latest_guest + sizeof unlocked + TAKES_GUESTS * for_guests);
}
