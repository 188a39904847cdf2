/* For the nRF51822. The flash, the button and the thermometer are the chip's own. QEMU has no radio
 * and no capacitor, so the UART and the clock stand in for them. */
#include "hardware.h"

#include "cortex-m/cortex_m.h"

/* Each packet crosses the UART in the framing of RFC 1055, to radio.py. */

enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };

static void put(uint8_t byte)
{
    board_write(&byte, 1);
}

void radio_send(const uint8_t *packet, size_t size)
{
    put(END);
    for (size_t i = 0; i < size; i++) {
        if (packet[i] == END || packet[i] == ESCAPE) {
            put(ESCAPE);
            put(packet[i] == END ? ESCAPED_END : ESCAPED_ESCAPE);
        } else {
            put(packet[i]);
        }
    }
    put(END);
}

const uint8_t *radio_receive(size_t *size)
{
    static uint8_t packet[RADIO_MTU + 1];
    static size_t filled;
    static uint8_t previous;
    for (uint8_t byte; board_read(&byte);) {
        bool escaped = previous == ESCAPE;
        previous = byte;
        if (byte == END) {
            *size = filled;
            filled = 0;
            if (*size > 0 && *size <= RADIO_MTU) {
                return packet;
            }
        } else if (byte != ESCAPE && filled < sizeof packet) {
            uint8_t unescaped = byte == ESCAPED_END ? END : ESCAPE;
            packet[filled++] = escaped ? unescaped : byte;
        }
    }
    return NULL;
}

/* 1 mW is a microjoule in each millisecond. A real board would measure the capacitor's voltage. */

enum { CAPACITOR_MICROJOULES = 50 };

static uint32_t charge, charged_at_ms;

uint32_t supply_charge(void)
{
    uint32_t elapsed = board_millis() - charged_at_ms;
    charged_at_ms += elapsed;
    charge = elapsed < CAPACITOR_MICROJOULES - charge ? charge + elapsed : CAPACITOR_MICROJOULES;
    return charge;
}

void supply_spend(uint32_t microjoules)
{
    charge -= microjoules;
}

#define TEMP_START REGISTER(0x4000C000)
#define TEMP_VALUE REGISTER(0x4000C508)

/* Takes the conversion that the last call started, so it never waits. */
uint32_t sensor_sample(void)
{
    uint32_t quarters_celsius = TEMP_VALUE;
    TEMP_START = 1;
    return (quarters_celsius + 1093) & 0x7FF;
}

/* Each failure is a mark in the next word of the last page, and a success erases the page. A write
 * that is cut short leaves a mark or none, and an erasure that is cut short only removes marks. */

#define NVMC_READY REGISTER(0x4001E400)
#define NVMC_MODE REGISTER(0x4001E504)
#define NVMC_ERASE_PAGE REGISTER(0x4001E508)
#define PAGE 0x3FC00U
#define PAGE_WORD(index) REGISTER(PAGE + 4 * (index))
#define MARK 0xFFFF0000U

enum { READ_ONLY, WRITE, ERASE };

static void await_flash(uint32_t next_mode)
{
    while (!NVMC_READY) {
    }
    NVMC_MODE = next_mode;
}

static uint8_t count_marks(void)
{
    uint8_t marks = 0;
    for (unsigned i = 0; i < UINT8_MAX; i++) {
        marks += PAGE_WORD(i) != UINT32_MAX;
    }
    return marks;
}

tnl_status failures_store(void *context, uint8_t failures)
{
    (void)context;
    if (failures == 0) {
        await_flash(ERASE);
        NVMC_ERASE_PAGE = PAGE;
    }
    await_flash(WRITE);
    for (unsigned i = 0, marks = count_marks(); i < UINT8_MAX && marks < failures; i++) {
        if (PAGE_WORD(i) == UINT32_MAX) {
            PAGE_WORD(i) = MARK;
            await_flash(WRITE);
            marks++;
        }
    }
    await_flash(READ_ONLY);
    return count_marks() == failures ? TNL_OK : TNL_ERR_STORAGE;
}

uint8_t failures_load(void)
{
    if (PAGE_WORD(0) == 0) { /* No mark looks like this, but QEMU's new flash does. */
        failures_store(NULL, 0);
    }
    return count_marks();
}

#define GPIO_IN REGISTER(0x50000510)
#define GPIO_CONFIGURE(pin) REGISTER(0x50000700 + 4 * (pin))

enum { BUTTON_PIN = 17, INPUT_WITH_PULL_UP = 3 << 2 };

bool button_is_down(void)
{
    GPIO_CONFIGURE(BUTTON_PIN) = INPUT_WITH_PULL_UP;
    return !(GPIO_IN >> BUTTON_PIN & 1);
}
