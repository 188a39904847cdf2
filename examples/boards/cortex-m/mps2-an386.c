/* Arm's MPS2 with the AN386 image, a Cortex-M4 at 25 MHz. The bolt is user LED 0. The board has no
 * random source, so it reads the host's by semihosting. */
#include "cortex_m.h"

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_RELOAD REGISTER(0x40000008)
#define TIMER_CLEAR_INTERRUPT REGISTER(0x4000000C)

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_CLEAR_INTERRUPT REGISTER(0x4000400C)
#define UART_DIVIDER REGISTER(0x40004010)

#define FPGA_LEDS REGISTER(0x40028000)
#define FPGA_COUNTER REGISTER(0x40028018)
#define FPGA_PRESCALER REGISTER(0x4002801C)

enum { CYCLES_PER_MS = 25000 };
enum { UART_TX = 1, UART_RX = 2, UART_RX_INTERRUPT = 8 };
enum { TIMER_ENABLE = 1, TIMER_INTERRUPT = 8 };
enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_READ = 6, OPEN_READ_BINARY = 1 };

const uint32_t chip_uart_interrupt = 1U << 0;
const uint32_t chip_alarm_interrupt = 1U << 8;

void chip_init(void)
{
    board_set_bolt(false);
    FPGA_PRESCALER = CYCLES_PER_MS - 1;
    UART_DIVIDER = CYCLES_PER_MS * 1000 / 115200;
    UART_CONTROL = UART_TX | UART_RX | UART_RX_INTERRUPT;
}

bool chip_receive(uint8_t *byte)
{
    UART_CLEAR_INTERRUPT = UART_RX;
    if (!(UART_STATE & UART_RX)) {
        return false;
    }
    *byte = (uint8_t)UART_DATA;
    return true;
}

void board_write(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        while (UART_STATE & UART_TX) {
        }
        UART_DATA = bytes[i];
    }
}

uint32_t board_millis(void)
{
    return FPGA_COUNTER;
}

void chip_start_alarm(uint32_t ms)
{
    TIMER_RELOAD = ms * CYCLES_PER_MS;
    TIMER_CONTROL = TIMER_ENABLE | TIMER_INTERRUPT;
}

void chip_stop_alarm(void)
{
    TIMER_CONTROL = 0;
    TIMER_CLEAR_INTERRUPT = 1;
}

static int32_t semihost(uint32_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    const uintptr_t arguments[] = {first, second, third};
    int32_t result;
    __asm__ volatile("mov r0, %1; mov r1, %2; bkpt 0xab; mov %0, r0"
                     : "=r"(result)
                     : "r"(operation), "r"(arguments)
                     : "r0", "r1", "memory");
    return result;
}

bool board_random(void *context, uint8_t *out, size_t size)
{
    static const char path[] = "/dev/urandom";
    (void)context;
    int32_t file = semihost(SYS_OPEN, (uintptr_t)path, OPEN_READ_BINARY, sizeof path - 1);
    if (file < 0) {
        return false;
    }
    int32_t unread = semihost(SYS_READ, (uintptr_t)file, (uintptr_t)out, size);
    semihost(SYS_CLOSE, (uintptr_t)file, 0, 0);
    return unread == 0;
}

void board_set_bolt(bool open)
{
    FPGA_LEDS = open;
}
