/* Version 1 notes, byte for byte: a site with an argument of every kind, and one of a later version. */
	.text
first:	nop
second:	nop

	.macro probe site, name, slots
	.section .note.stapsdt, "", %note
	.balign 4
	.4byte 8, 2f - 1f, 3
	.asciz "stapsdt"
1:	.8byte \site, 0, 0
	.asciz "v1", "\name"
	.rept \slots
	.ascii "8@0 "
	.endr
	.byte 0
2:	.balign 4
	.endm

	.macro signature site, version
	.section .note.usdt, "", %note
	.balign 4
	.4byte 5, 2f - 1f, \version
	.asciz "usdt"
	.balign 4
1:	.8byte \site
	.endm

	.macro argument kind, name, type
	.byte \kind
	.asciz "\name", "\type"
	.endm

	probe first, kinds, 33
	probe second, later, 1

	signature first, 1
	argument 0, "r#type", item_t
	.irp kind, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
	argument \kind
	.endr
	argument 18, large, big_t
	.irp kind, 128, 129, 130, 131, 132, 133
	argument \kind
	.endr
	argument 134, halves, pair_t
2:	.balign 4

	signature second, 0x7fffffff
	argument 1, unread
2:	.balign 4
