/* What cortex_m.c needs from a chip, which also supplies board_write, board_millis, board_random
 * and board_set_bolt. */
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include "board.h"

/* NOLINTNEXTLINE(performance-no-int-to-ptr): peripherals live at fixed addresses. */
#define REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

/* The two interrupts in use, each as its bit in the NVIC's registers. */
extern const uint32_t chip_uart_interrupt;
extern const uint32_t chip_alarm_interrupt;

void chip_init(void);

/* Takes a byte from the UART and clears its interrupt, or returns false. */
bool chip_receive(uint8_t *byte);

/* Raises the alarm interrupt in 1 to CHIP_MAX_ALARM_MS milliseconds. */
void chip_start_alarm(uint32_t ms);
void chip_stop_alarm(void);
#define CHIP_MAX_ALARM_MS 60000

#endif
