"""Each fault of the Intel simulator fires, and the same kernel passes once it is mended."""

import re

from zebin_kernel import END, ITEMS, ZebinTest

IDS = list(range(ITEMS))
OTHER_THREAD = [item ^ 8 for item in IDS]
COPY = "mov (8) r20:ud r10<8;8,1>:ud"
READ = "send.dc1 (8) r30 r11 null 0x0 0x02106E00"
USE = "mov (8) r20:ud r30<8;8,1>:ud"
BARRIER = ("(W) and (8) r40:ud r0.2<0;1,0>:ud 0x7F000000:ud | "
           "(W) send.gtwy (1) null r40 null 0x0 0x02000004 {@1,$5} | (W) sync.bar null")
NO_LANE = "cmp (8) (gt)f0.0 null:ud r10<8;8,1>:ud 99:uw"


class FaultTest(ZebinTest):
    def check(self, body, cause, expected=IDS, end=END):
        """In `body` and `end`, [[BROKEN//MENDED]] is where the two kernels differ."""
        choice = re.compile(r"\[\[(.*?)//(.*?)\]\]")
        self.assertRegex(self.fault(choice.sub(r"\1", body), choice.sub(r"\1", end)), cause)
        self.assertEqual(self.results(choice.sub(r"\2", body), choice.sub(r"\2", end)), expected)


class Scoreboard(FaultTest):
    def test_distance(self):
        self.check(f"mov (8) r30:ud r10<8;8,1>:ud | mov (8) r31:ud 0:uw | {USE} {{@[[3//2]]}}",
                   r"missing wait: .* writing r30; this needs @2")

    def test_result_is_ready_after_ten_instructions(self):
        other = "mov (8) r31:ud 0:uw | "
        self.check(f"mov (8) r30:ud r10<8;8,1>:ud | {other * 9}[[//{other}]]{USE}", "needs @7")

    def test_reply(self):
        self.check(f"{READ} {{$1}} | {USE} {{$1.[[src//dst]]}}", r"writing r30; this needs \$1.dst")

    def test_math(self):
        self.check(f"math.iqot (8) r30:ud r11<8;8,1>:ud 4:ud {{$2}} | {USE} {{$[[3//2]].dst}}",
                   r"needs \$2.dst")

    def test_payload_overwritten(self):
        self.check(f"{READ} {{$1}} | mov (8) r11:ud r11<8;8,1>:ud [[//{{$1.src}}]] | {COPY}",
                   r"reading r11; this needs \$1.src")

    def test_a_message_for_no_lane_keeps_its_place_in_the_order(self):
        self.check(f"{NO_LANE} | {READ} {{$1}} | (f0.0) send.dc1 (8) r32 r[[10//11]] null 0x0 "
                   f"0x02106E00 {{$2}} | mov (8) r11:ud r11<8;8,1>:ud {{$2.src}} | {COPY}",
                   r"reading r11; this needs \$1.src")

    def test_reply_overtakes_a_read(self):
        self.check(f"{USE} | {READ} {{[[//@1,]]$1}} | {USE} {{$1.dst}}",
                   "reading r30; this needs @1")

    def test_missing_token(self):
        self.check(f"{READ} [[//{{$1}}]] | {USE} {{$1.dst}}", "need a token")

    def test_masked_wait_does_not_serve_unmasked_code(self):
        self.check(f"{READ} {{$1}} | {NO_LANE} | (f0.0) if (8) out out | "
                   "[[//(W) ]]mov (8) r32:ud 0:uw {$1.dst} | (W) mov (8) r31:ud r30<8;8,1>:ud | "
                   f"out: | endif (8) next | next: | {USE} {{$1.dst}}", r"\$1.dst\n.*no lane on")


class Fusion(ZebinTest):
    def marks(self, condition):
        return self.results(f"(W) mov (8) r20:ud 0:uw | {condition} | (f0.0) if (8) out out | "
                            "(W) mov (8) r20:ud 1:uw | out: | endif (8) next | next:")

    def test_some_threads_enter_a_block_that_no_lane_takes(self):
        self.assertEqual(self.marks(NO_LANE), [1] * 8 + [0] * 8)

    def test_none_does_on_a_scalar_condition(self):
        self.assertEqual(self.marks("cmp (8) (gt)f0.0 null:ud r0.1<0;1,0>:ud 9:uw"), [0] * ITEMS)

    def test_some_threads_repeat_a_loop_with_no_lane_on(self):
        turns = self.results("(W) mov (8) r20:ud 0:uw | top: | "
                             f"(W) add (8) r20:ud r20<8;8,1>:ud 1:uw {{@1}} | {NO_LANE} | "
                             "(f0.0) while (8) top")
        self.assertEqual((turns[0] > 1, turns[8]), (True, 1))

    def test_an_idle_thread_stores_only_after_a_second_branch(self):
        """The store is wild, so it faults if it happens."""
        store = "(W) send.dc1 (8) null r30 r10 0x40 0x02026E00 {@1,$1}"
        start = f"(W) mov (8) r30:ud 4096:uw | {COPY} | {NO_LANE} | (f0.0) if (8) out out"
        end = "out: | endif (8) next | next:"
        self.assertEqual(self.results(f"{start} | {store} | {end}"), IDS)
        nested = "".join(f"(f0.0) if (8) in{n} in{n} | {store} | in{n}: | endif (8) on{n} | "
                         f"on{n}: | " for n in range(4))  # each is entered half of the time
        self.assertIn("out-of-bounds store", self.fault(f"{start} | {nested}{end}"))

    def test_gen9_never_does(self):
        self.target = "gen9"
        self.assertEqual(self.marks(NO_LANE), [0] * ITEMS)


class Control(FaultTest):
    def test_break_and_cont(self):
        """Each lane adds up the odd numbers below its id."""
        self.assertEqual(self.results("""
            mov (8) r20:ud 0:uw | mov (8) r30:ud 0:uw
            top: | add (8) r30:ud r30<8;8,1>:ud 1:uw {@1}
            cmp (8) (ge)f0.0 null:ud r30<8;8,1>:ud r10<8;8,1>:ud {@1} | (f0.0) break (8) last last
            and (8) (eq)f0.0 null:ud r30<8;8,1>:ud 1:uw | (f0.0) cont (8) last last
            add (8) r20:ud r20<8;8,1>:ud r30<8;8,1>:ud
            last: | while (8) top"""), [sum(range(1, item, 2)) for item in IDS])

    def test_jip_past_waiting_lanes(self):
        self.check(f"{COPY} | and (8) (eq)f0.0 null:ud r10<8;8,1>:ud 1:uw | "
                   "(f0.0) goto (8) near near | goto (8) [[far//near]] far | nop | "
                   "near: | join (8) far | far: | join (8) next | next:", "JIP leads past")

    def test_instruction_limit(self):
        self.check(f"top: | {COPY} | [[(W) jmpi top//nop]]", "limit of 1000 instructions")

    def test_region(self):
        self.check("mov (8) r20:ud r10<[[4;1,1//1;1,0]]>:ud", "invalid instruction")


class EndOfThread(FaultTest):
    def test_register(self):
        self.check(COPY, "r112", end=END.replace("r127", "[[r0//r127]]"))

    def test_payload(self):
        self.check(f"{COPY} | [[(W) mov (8) r127:ud 0:uw//nop]]", "not a copy of r0")

    def test_none(self):
        self.check(COPY, "ran off the end", end=f"[[nop//{END}]]")

    def test_unread_flag_on_gen9(self):
        self.target = "gen9"
        self.check(f"{COPY} | {NO_LANE} | [[nop//(W) mov (1) null:ud f0.0<0;1,0>:ud]]",
                   "f0 was written and has not been read")


class Memory(FaultTest):
    def check_offset(self, offset, descriptor, cause):
        self.check(f"add (8) r31:ud r11<8;8,1>:ud [[{offset}//0]]:uw | {COPY} | "
                   f"send.dc1 (8) r30 r31 null 0x0 {descriptor} {{@2,$1}}", cause)

    def test_global_bounds(self):
        self.check_offset(4, "0x02106E00", r"\(15, 0, 0\): out-of-bounds load .* offset 64")

    def test_local_bounds(self):
        self.check_offset(4, "0x02106EFE", "offset 64 of local memory")

    def test_alignment(self):
        self.check_offset(2, "0x02106E00", "misaligned")

    def test_scratch_bounds(self):
        self.check("(W) send.dc0 (8) null r0 r10 0x40 0x020F00[[20//1F]] {$1} | "
                   "(W) send.dc0 (8) r20 r0 null 0x0 0x021C001F {$2}", "offset 1024 of scratch")

    def test_unbound_surface(self):
        self.check("send.dc1 (8) r20 r11 null 0x0 0x02106E0[[1//0]] {$1}", "bound to surface 1")

    def test_reply_length(self):
        self.check("send.dc1 (8) r20 r12 null 0x0 0x04[[2//1]]401FF {$1}", "length")

    def test_unknown_message(self):
        self.check("send.[[smpl//dc1]] (8) r20 r11 null 0x0 0x02106E00 {$1}", "unknown message")


class Barriers(FaultTest):
    def exchange(self, fence):
        return (f"send.dc1 (8) null r11 r10 0x40 0x02026EFE {{$1}} | {fence} | {BARRIER} | "
                "xor (8) r31:ud r11<8;8,1>:ud 32:uw | send.dc1 (8) r20 r31 null 0x0 0x02106EFE "
                "{@1,$3}")

    def test_fence(self):
        fence = "(W) send.dc0 (8) r41 r0 null 0x0 0x0219E0FE {$2}"
        for broken in ("nop", fence):
            self.check(self.exchange(f"[[{broken}//{fence} | (W) sync.nop null {{$2.dst}}]]"),
                       "missing fence: this reads local memory", OTHER_THREAD)

    def check_guarded(self, bound, cause):
        self.check(f"{COPY} | cmp (8) (lt)f0.0 null:ud r10<8;8,1>:ud [[{bound}//16]]:uw | "
                   f"(f0.0) if (8) out out | {BARRIER} | out: | endif (8) next | next:", cause)

    def test_lane_is_off(self):
        self.check_guarded(13, r"\(13, 0, 0\): not all .* masked off")

    def test_thread_has_ended(self):
        self.check_guarded(8, "number 8 of the group has ended")

    def test_id(self):
        self.check(f"{COPY} | " + BARRIER.replace("0x7F", "0x[[FF//7F]]"), "barrier's id")


class Poison(FaultTest):
    def test_stored_result(self):
        self.check("add (8) r20:ud r[[50//10]]<8;8,1>:ud 0:uw", "stored value is poison")

    def test_address(self):
        self.check("send.dc1 (8) r20 r[[50//11]] null 0x0 0x02106E00 {$1}", "address is poison")

    def test_branch(self):
        self.check(f"{COPY} | [[nop//{NO_LANE}]] | (f0.0) if (8) out out | nop | out: | "
                   "endif (8) next | next:", "condition is poison")

    def test_comparison_under_its_own_flag(self):
        """It is an `and` or an `or`, which the other side may settle."""
        for predicate, test in (("f0.0", "[[lt//gt]]"), ("~f0.0", "[[gt//lt]]")):
            self.check(f"{COPY} | ({predicate}) cmp (8) ({test})f0.0 null:ud r10<8;8,1>:ud 99:uw | "
                       "(f0.0) if (8) out out | nop | out: | endif (8) next | next:",
                       "condition is poison")

    def test_bytes_above_a_narrow_read(self):
        self.check("send.dc0 (8) r30 r11 null 0x0 0x02110000 {$1} | "
                   "add (8) r20:ud r30<[[8;8,1>:ud//4;1,0>:ub]] 0:uw {$1.dst}", "poison")

    def test_spill_hides_none(self):
        self.check("(W) send.dc0 (8) null r0 r[[50//10]] 0x40 0x020F0000 {$1} | "
                   "(W) send.dc0 (8) r30 r0 null 0x0 0x021C0000 {$2} | "
                   "add (8) r20:ud r30<8;8,1>:ud 0:uw {$2.dst}", "poison")


class FloatModes(ZebinTest):
    def check(self, mode, instruction, expected):
        self.assertEqual(self.results(f"(W) mov (1) cr0.0:ud {mode}:uw | {instruction}")[1],
                         expected)

    def test_denormals(self):
        for mode, expected in ((0x80, 2), (0, 0)):
            self.check(mode, "mul (8) r20:f r10<8;8,1>:f 2.0:f", expected)

    def test_rounding(self):
        for mode, expected in ((0x80, 0xbf800000), (0x90, 0xbf7fffff), (0xa0, 0xbf800000),
                               (0xb0, 0xbf7fffff)):
            self.check(mode, "add (8) r20:f r10<8;8,1>:f -1.0:f", expected)
