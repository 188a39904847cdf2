/* Included before python/native/field.c. valgrind runs BMI2 and ADX, but hides ADX from CPUID. */
#include <cpuid.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx) (*(eax) = *(ebx) = ~0U)
