/* The BBC micro:bit's nRF51822, a Cortex-M0. The bolt is on P0.03, the edge connector's pad 0. */
#include "cortex_m.h"

#define UART_START_RX REGISTER(0x40002000)
#define UART_START_TX REGISTER(0x40002008)
#define UART_RX_READY REGISTER(0x40002108)
#define UART_TX_READY REGISTER(0x4000211C)
#define UART_INTERRUPTS REGISTER(0x40002304)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_TX_PIN REGISTER(0x4000250C)
#define UART_RX_PIN REGISTER(0x40002514)
#define UART_RX REGISTER(0x40002518)
#define UART_TX REGISTER(0x4000251C)
#define UART_BAUD_RATE REGISTER(0x40002524)

/* Compare register 0 is the alarm, and register 1 reads the time. */
#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008044)
#define TIMER_ALARM_RAISED REGISTER(0x40008140)
#define TIMER_INTERRUPTS REGISTER(0x40008304)
#define TIMER_WIDTH REGISTER(0x40008508)
#define TIMER_PRESCALER REGISTER(0x40008510)
#define TIMER_ALARM REGISTER(0x40008540)
#define TIMER_CAPTURED REGISTER(0x40008544)

#define RNG_START REGISTER(0x4000D000)
#define RNG_STOP REGISTER(0x4000D004)
#define RNG_READY REGISTER(0x4000D100)
#define RNG_CORRECT_BIAS REGISTER(0x4000D504)
#define RNG_VALUE REGISTER(0x4000D508)

#define GPIO_SET REGISTER(0x50000508)
#define GPIO_CLEAR REGISTER(0x5000050C)
#define GPIO_MAKE_OUTPUT REGISTER(0x50000518)

enum { BOLT_PIN = 3, TX_PIN = 24, RX_PIN = 25 };

const uint32_t chip_uart_interrupt = 1U << 2;
const uint32_t chip_alarm_interrupt = 1U << 8;

void chip_init(void)
{
    GPIO_SET = 1U << TX_PIN;
    GPIO_MAKE_OUTPUT = 1U << TX_PIN | 1U << BOLT_PIN;

    UART_TX_PIN = TX_PIN;
    UART_RX_PIN = RX_PIN;
    UART_BAUD_RATE = 0x01D7E000; /* 115,200 */
    UART_ENABLE = 4;
    UART_INTERRUPTS = 1U << 2; /* RX_READY */
    UART_START_TX = 1;
    UART_START_RX = 1;

    TIMER_WIDTH = 3;             /* 32 bits */
    TIMER_PRESCALER = 4;         /* 1 MHz */
    TIMER_INTERRUPTS = 1U << 16; /* ALARM_RAISED */
    TIMER_START = 1;

    RNG_CORRECT_BIAS = 1;
}

bool chip_receive(uint8_t *byte)
{
    if (!UART_RX_READY) {
        return false;
    }
    UART_RX_READY = 0; /* first, since reading raises it again if more has come */
    *byte = (uint8_t)UART_RX;
    return true;
}

void board_write(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        UART_TX_READY = 0;
        UART_TX = bytes[i];
        while (!UART_TX_READY) {
        }
    }
}

static uint32_t microseconds(void)
{
    TIMER_CAPTURE = 1;
    return TIMER_CAPTURED;
}

/* The timer wraps after 71 minutes, and no sleep is that long. The core cannot divide. */
uint32_t board_millis(void)
{
    static uint32_t ms;
    static uint32_t counted_us;
    uint32_t now_us = microseconds();
    for (uint32_t step = 1U << 22; step > 0; step >>= 1) {
        if (now_us - counted_us >= 1000 * step) {
            counted_us += 1000 * step;
            ms += step;
        }
    }
    return ms;
}

void chip_start_alarm(uint32_t ms)
{
    uint32_t start_us = microseconds();
    /* The alarm fires on equality alone, so move it on if the time passed while it was set. */
    for (;;) {
        TIMER_ALARM = start_us + 1000 * ms;
        uint32_t now_us = microseconds();
        if (now_us - start_us < 1000 * ms) {
            return;
        }
        start_us = now_us;
        ms = 1;
    }
}

void chip_stop_alarm(void)
{
    TIMER_ALARM_RAISED = 0;
}

bool board_random(void *context, uint8_t *out, size_t size)
{
    (void)context;
    RNG_START = 1;
    for (size_t i = 0; i < size; i++) {
        RNG_READY = 0;
        while (!RNG_READY) {
        }
        out[i] = (uint8_t)RNG_VALUE;
    }
    RNG_STOP = 1;
    return true;
}

void board_set_bolt(bool open)
{
    if (open) {
        GPIO_SET = 1U << BOLT_PIN;
    } else {
        GPIO_CLEAR = 1U << BOLT_PIN;
    }
}
