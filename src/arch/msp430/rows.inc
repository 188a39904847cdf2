/* Products of 128-bit numbers on the hardware multiplier, row by row.
 *
 * A row keeps one word in MPY and feeds eight to OP2. The products of the even words do not
 * overlap, nor do those of the odd words, so each set is added to registers in a single carry
 * chain: eleven cycles for each product. */

#define ACC r4, r5, r6, r7, r8, r9, r10, r11 /* 128 bits, least significant first */
#define TOP r12                              /* the word above ACC */
#define LOW r12                              /* or: where a product's low half goes */
#define A r13
#define B r14
#define HIGH r15 /* points to RESHI */

/* mov @A+, &MPY, which the assembler rejects. */
.macro next_factor
    .word 0x4DB2, MPY
.endm

/* Adds the result to high:low, continuing the carry chain if chained. Reading RESLO is the gap
 * that HIGH needs. */
.macro add_result chained, low, high
    .if \chained
    addc &RESLO, \low
    .else
    add &RESLO, \low
    .endif
    addc @HIGH, \high
.endm

/* high:low += MPY * B[word], if word >= from. A chain starts at its first such word. */
.macro product word, from, low, high
    .if \word >= \from
    .if \word
    mov 2*\word(B), &OP2
    .else
    mov @B, &OP2
    .endif
    add_result (\word>=\from+2), \low, \high
    .endif
.endm

.macro even_products from, t0, t1, t2, t3, t4, t5, t6, t7
    product 0, \from, \t0, \t1
    product 2, \from, \t2, \t3
    product 4, \from, \t4, \t5
    product 6, \from, \t6, \t7
.endm

.macro odd_products from, t1, t2, t3, t4, t5, t6, t7, t8
    product 1, \from, \t1, \t2
    product 3, \from, \t3, \t4
    product 5, \from, \t5, \t6
    product 7, \from, \t7, \t8
.endm

/* Rows index to 7 of ACC + A*B, each from word from of B, which grows by step with each row.
 * A row's sum is at most (2^128 - 1)*2^16, so nine words hold it. Its lowest word is final and goes
 * to LOW, and that register becomes the highest; after eight rows ACC is in order again. */
.macro rows index, from, step, t0, t1, t2, t3, t4, t5, t6, t7
    .if \from <= 7
    next_factor
    .endif
    even_products \from, \t0, \t1, \t2, \t3, \t4, \t5, \t6, \t7
    mov \t0, 2*\index(LOW)
    clr \t0
    .if \from <= 6
    adc \t0
    .endif
    odd_products \from, \t1, \t2, \t3, \t4, \t5, \t6, \t7, \t0
    .if \index < 7
    rows (\index+1), (\from+\step), \step, \t1, \t2, \t3, \t4, \t5, \t6, \t7, \t0
    .endif
.endm

/* One instruction for each word of ACC: first for the lowest and next for the others. */
.macro chain first, next, source
    \first \source, r4
    .irp word, r5, r6, r7, r8, r9, r10, r11
    \next \source, \word
    .endr
.endm

.macro each operation, source
    chain \operation, \operation, \source
.endm

/* ACC += low, extended by the word high; the carry is left in C. */
.macro add_word low, high
    add \low, r4
    .irp word, r5, r6, r7, r8, r9, r10, r11
    addc \high, \word
    .endr
.endm

.macro store offset, base
    .set .Lat, \offset
    .irp word, ACC
    mov \word, .Lat(\base)
    .set .Lat, .Lat + 2
    .endr
.endm
