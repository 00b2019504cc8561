/* What both compilers call to move memory. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int value, size_t size);

void *memcpy(void *to, const void *from, size_t size)
{
    size_t done = 0;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
        for (; done + 4 <= size; done += 4)
            *(uint32_t *)((char *)to + done) = *(const uint32_t *)((const char *)from + done);
    for (; done < size; done++)
        ((char *)to)[done] = ((const char *)from)[done];
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return memcpy(to, from, size);
    while (size--)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int value, size_t size)
{
    size_t done = 0;
    if ((uintptr_t)to % 4 == 0)
        for (; done + 4 <= size; done += 4)
            *(uint32_t *)((char *)to + done) = (uint8_t)value * 0x01010101U;
    for (; done < size; done++)
        ((char *)to)[done] = (char)value;
    return to;
}
