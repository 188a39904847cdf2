/* What all Cortex-M boards share: start-up, buffered input and sleep. */
#include "cortex_m.h"

#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_DISABLE REGISTER(0xE000E180)
#define NVIC_SET_PENDING REGISTER(0xE000E200)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280)

/* From cortex_m.ld. */
extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[];

int main(void);

/* Bytes go on arriving while the application computes. The indices wrap with their type. */
static volatile uint8_t input[256];
static volatile uint8_t input_head, input_tail;

static void on_uart(void)
{
    uint8_t byte;
    while ((uint8_t)(input_head + 1) != input_tail) {
        if (!chip_receive(&byte)) {
            return;
        }
        input[input_head++] = byte;
    }
    NVIC_DISABLE = chip_uart_interrupt; /* until board_read has made room */
}

bool board_read(uint8_t *byte)
{
    if (input_tail == input_head) {
        return false;
    }
    *byte = input[input_tail++];
    if (!(NVIC_ENABLE & chip_uart_interrupt)) {
        NVIC_SET_PENDING = chip_uart_interrupt;
        NVIC_ENABLE = chip_uart_interrupt;
    }
    return true;
}

/* A masked interrupt still ends WFI. So a byte cannot slip in between the test and the sleep, and
 * the alarm needs no handler. */
void board_sleep(uint32_t ms)
{
    __asm__ volatile("cpsid i" ::: "memory");
    if (ms > 0 && input_tail == input_head) {
        chip_start_alarm(ms < CHIP_MAX_ALARM_MS ? ms : CHIP_MAX_ALARM_MS);
        NVIC_ENABLE = chip_alarm_interrupt;
        __asm__ volatile("dsb; wfi" ::: "memory");
        NVIC_DISABLE = chip_alarm_interrupt;
        chip_stop_alarm();
        NVIC_CLEAR_PENDING = chip_alarm_interrupt;
    }
    __asm__ volatile("cpsie i" ::: "memory");
}

/* After a fault, or if main gives up, the door stays shut. */
static void halt(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
    NVIC_DISABLE = UINT32_MAX;
    board_set_bolt(false);
    for (;;) {
        __asm__ volatile("wfi");
    }
}

static void reset(void)
{
    /* Volatile, or the compiler would call memcpy and memset. */
    volatile uint32_t *word = data_start;
    for (const uint32_t *image = data_image; word != data_end; word++) {
        *word = *image++;
    }
    for (; word != bss_end; word++) {
        *word = 0;
    }
    chip_init();
    NVIC_ENABLE = chip_uart_interrupt;
    main();
    halt();
}

/* The faults that a Cortex-M4 adds are disabled, and so become hard faults. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*exceptions[15])(void); /* reset, NMI, hard fault */
    void (*interrupts[3])(void);  /* the UART's is one of these, and no other is ever taken */
} vectors = {stack_top, {reset, halt, halt}, {on_uart, on_uart, on_uart}};
