/* All that bcc's own headers and the code that it generates need of a kernel's headers. With these
 * it runs where the real ones are not to be had, as in a guest, and compiles many times as fast. */
#define CONFIG_BPF_SYSCALL 1
#define KERNEL_VERSION(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))
/* The first with ring buffers. */
#define LINUX_VERSION_CODE KERNEL_VERSION(5, 8, 0)
/* This only scales the size of the ring buffer. */
#define PAGE_SIZE 4096

#define NULL ((void *)0)
#define __user
#define __always_inline inline __attribute__((always_inline))
#define __aligned_u64 __u64 __attribute__((aligned(8)))

typedef unsigned char u8, __u8, uint8_t;
typedef unsigned short u16, __u16, __be16, uint16_t;
typedef unsigned u32, __u32, __be32, __wsum, uint32_t;
typedef unsigned long long u64, __u64, __be64, uint64_t;
typedef signed char s8, __s8, int8_t;
typedef short s16, __s16, int16_t;
typedef int s32, __s32, int32_t;
typedef long long s64, __s64, int64_t;
typedef unsigned long size_t, uintptr_t;
typedef _Bool bool;

/* On riscv64, bcc tells a probe's sites apart by this member. */
struct user_regs_struct {
	unsigned long pc;
};
