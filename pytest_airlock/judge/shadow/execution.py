"""Runs one transaction: its inputs, its frames, and the calls that leave the code under judgement."""

from collections.abc import Hashable
from functools import lru_cache

from pytest_airlock.judge.code.flow import runnable
from pytest_airlock.judge.code.program import Program, program_of
from pytest_airlock.judge.opcodes import GUARDED_OPCODES
from pytest_airlock.judge.shadow.buffer import Buffer
from pytest_airlock.judge.shadow.frame import Frame, Message, OutOfGas
from pytest_airlock.judge.shadow.layout import pointer_offsets
from pytest_airlock.judge.shadow.machine import BLOCK_SECONDS, TRANSACTION_GAS, Machine
from pytest_airlock.judge.shadow.terms import Input, Source, Term, Value, concrete, sources_of
from pytest_airlock.judge.shadow.transaction import Branch, Clock, Outcall, Signature, Site, Trace, Tx
from pytest_airlock.judge.shadow.world import CODE, ETHER, NONCE, PUPPET_CODE, TRANSIENT, Cell, State
from pytest_airlock.judge.standards import ADDRESS_MASK, TRANSFER, TRANSFER_FROM

ECRECOVER, _IDENTITY = 1, 4
_HASH_PRECOMPILES = {2: "sha256", 3: "ripemd160"}
PRECOMPILES = frozenset({*range(1, 0x12), 0x100})
ANSWER_WORDS = 3
_STIPEND = 2300
_DEEPEST_CALL = 40
LOOP_LIMIT = 400
_FORCED_GAS = 1_000_000  # a forced jump can make any loop endless
_LONGEST_HASH_TRACED = 2048
_DELEGATION = b"\xef\x01\x00"
_STATEFUL = (GUARDED_OPCODES - {"GAS"}) | {
    "SLOAD",
    "TLOAD",
    "BALANCE",
    "SELFBALANCE",
    "EXTCODESIZE",
    "EXTCODEHASH",
    "EXTCODECOPY",
}


def execute(
    machine: Machine, tx: Tx, state: State, previous: Clock, *, position: int = 0, tracing: bool = True
) -> Trace:
    """Run `tx` in the block after `previous`. `state` is not changed."""
    return Execution(machine, tx, state, previous, position, tracing).finish()


@lru_cache(maxsize=256)
def can_change(program: Program) -> bool:
    """Whether this code could answer differently later."""
    return not program.code or is_delegation(program) or bool(runnable(program, _STATEFUL, quickly=True))


def is_delegation(program: Program) -> bool:
    """An EIP-7702 account, whose key can point it at other code."""
    return program.code.startswith(_DELEGATION)


def opening_state(tx: Tx, state: State) -> State:
    """`state` as the transaction finds it."""
    opening = dict(state) if tx.continues else lasting(state)
    opening.update({preset.cell: preset.value for preset in tx.presets})
    for (name, which), value in tx.given:
        if name in ("ether", "code") and isinstance(which, int):
            opening[which, ETHER if name == "ether" else CODE] = value
    return opening


def lasting(state: State) -> State:
    return {cell: value for cell, value in state.items() if cell[1] < TRANSIENT}


class Execution:
    def __init__(self, machine: Machine, tx: Tx, state: State, previous: Clock, position: int, tracing: bool) -> None:
        self.machine, self.tx, self.position, self.tracing = machine, tx, position, tracing
        self.given = dict(tx.given)
        self.forced_jumps = {which[0] for name, which in self.given if name == "jump" and isinstance(which, tuple)}
        self.gas, self.gas_limit = 0, _FORCED_GAS if self.forced_jumps else TRANSACTION_GAS
        self.blocks = self.memory_words = 0
        is_patient = ("patient", None) in self.given or tx.data[:4] in (TRANSFER, TRANSFER_FROM)
        self.loop_limit = TRANSACTION_GAS if is_patient else LOOP_LIMIT
        self._late_branches: set[tuple[int, bool]] = set()
        self._opening = opening_state(tx, state)

        clock = previous
        if not tx.continues:
            timestamp = self.given.get(("timestamp", None), previous.timestamp + BLOCK_SECONDS)
            number = self.given.get(("number", None), previous.number + 1)
            clock = Clock(max(timestamp, previous.timestamp), max(number, previous.number))
        self.trace = Trace(dict(self._opening), clock)

    def finish(self) -> Trace:
        trace = self.trace
        try:
            trace.succeeded, trace.output = self._send(self.tx, self.position, depth=0)
        except OutOfGas:
            trace.is_out_of_gas = True
            self._undo(self._opening, (0, 0, 0, 0))
        trace.gas = self.gas
        self.machine.meter.count(self.blocks + self.memory_words)
        return trace

    # Values

    def spend(self, gas: int) -> None:
        self.gas += gas
        if self.gas > self.gas_limit:
            raise OutOfGas

    def read(self, cell: Cell) -> Value:
        if cell not in self.trace.cells_read:
            self.trace.cells_read[cell] = self.machine.world.read(self._opening, cell)
            self.spend(2000 if 0 <= cell[1] < TRANSIENT else 0)
        value = self.trace.state.get(cell)
        return self.trace.cells_read[cell] if value is None else value

    def at_start(self, cell: Cell) -> int:
        return self.trace.cells_read[cell]

    def input(self, name: str, which: Hashable, value: int, source: int, position: int | None = None) -> Value:
        if not self.tracing:
            return value
        return Term(value, "input", (Input(self.position if position is None else position, name, which),), source)

    def fixed(self, value: int) -> Value:
        return Term(value, "fixed", (), Source.FIXED) if self.tracing else value

    def context(self, name: str, which: int | None = None) -> Value:
        if name in Clock._fields:
            value: int = getattr(self.trace.clock, name)
        else:
            value = self.given.get(
                (name, which), self._origin() if name == "origin" else self.machine.usual(name, which)
            )
        self.trace.context_read[name, which] = value
        return self.input(name, which, value, Source.CALLER if name == "origin" else Source.CONTEXT)

    def _origin(self) -> int:
        return self.machine.bystander if self.read((self.tx.caller, CODE)) == PUPPET_CODE else self.tx.caller

    def opaque(self, name: str, which: Hashable, real: int, frame: Frame, offset: int) -> Value:
        """A value that comes from outside, which the search may force."""
        if (name, which) in self.given:
            self.trace.forced.append((name, frame.site(offset)))
        return self.input(name, which, self.given.get((name, which), real), Source.FOREIGN)

    def hash(self, memory: Buffer, start: int, size: int, algorithm: str, frame: Frame, offset: int) -> Value:
        data = bytes(memory.data[start : start + size])
        digest = self.machine.world.head.hash(data, algorithm)
        if not self.tracing or memory.origins[start : start + size].count(None) == size:
            return digest
        if ("hash", data) in self.given:
            digest = self.given["hash", data]
            self.trace.forced.append(("hash", frame.site(offset)))
        words = memory.words(start, min(size, _LONGEST_HASH_TRACED))
        sources = Source.HASH
        for word in words:
            sources |= sources_of(word)
        return Term(digest, "hash", (Input(self.position, "hash", data), algorithm, size, *words), sources)

    def force_jump(self, site: Site, taken: bool) -> bool:
        """Send a chosen jump the way that was given, the first time that it is met."""
        wanted = self.given.pop(("jump", (site.offset, site.returns)), None)
        if wanted is None:
            return taken
        self.trace.forced.append(("jump", site))
        return bool(wanted)

    def is_news(self, offset: int, taken: bool) -> bool:
        """Deep in a loop, only the first of each direction is recorded."""
        is_new = (offset, taken) not in self._late_branches
        self._late_branches.add((offset, taken))
        return is_new

    # Calls

    def _send(self, tx: Tx, position: int, depth: int) -> tuple[bool, Buffer]:
        data = Buffer(tx.data)
        if self.tracing:
            pointers = pointer_offsets(tx.types, tx.lengths)
            if len(tx.data) >= 4:
                chosen = Term(int.from_bytes(tx.data[:4]), "input", (Input(position, "selector"),), Source.SELECTOR)
                data.origins[:4] = [(chosen, -28)] * 4
            for start in range(4, len(tx.data), 32):
                if start not in pointers:
                    piece = tx.data[start : start + 32]
                    word = Term(
                        int.from_bytes(piece.ljust(32, b"\0")), "input", (Input(position, "word", start),), Source.DATA
                    )
                    data.origins[start : start + 32] = [(word, start)] * len(piece)
        if tx.value and not depth and tx.value > concrete(self.read((tx.caller, ETHER))):
            self.trace.state[tx.caller, ETHER] = tx.value  # anyone can find some ETH
        message = Message(
            tx.to,
            self._program(tx.to),
            self.input("caller", None, tx.caller, Source.CALLER, position),
            self.input("value", None, tx.value, Source.VALUE, position),
            data,
            self.input("size", None, len(tx.data), Source.SIZE, position),
            depth=depth,
        )
        return self._enter(message, payer=tx.caller)

    def _enter(self, message: Message, *, payer: int | None = None) -> tuple[bool, Buffer]:
        trace, machine = self.trace, self.machine
        state = dict(trace.state)
        marks = (len(trace.writes), len(trace.events), len(trace.calls), len(trace.signatures))
        if message.depth > _DEEPEST_CALL:
            raise OutOfGas
        if payer is not None and not self._pay(payer, message.address, concrete(message.value)):
            return False, Buffer()
        if message.address == machine.proxy and message.program in machine.plumbing and self._is_passed_on(message):
            message = message._replace(program=self._program(machine.implementation))
        watched = (
            self.tracing
            and message.program not in machine.plumbing
            and (message.address in (machine.proxy, machine.implementation) or not can_change(message.program))
        )
        if watched and message.depth and any(message.data.origins[:4]) and len(message.data.data) >= 4:
            # The search puts whole calls inside a multicall itself, which beats steering a dispatcher twice over.
            data = message.data.slice(0, len(message.data.data))
            if sources_of(data.load(0, 4)) & Source.DATA:
                data.origins[:4] = [(Term(int.from_bytes(data.data[:4]), "fixed", (), Source.SELECTOR), -28)] * 4
                message = message._replace(data=data)
        frame = Frame(self, message, watched=watched)
        frame.execute()
        if not frame.succeeded:
            self._undo(state, marks)
        return frame.succeeded, frame.output

    def _is_passed_on(self, message: Message) -> bool:
        forwarding, caller = self.machine.forwarding, concrete(message.caller)
        if forwarding is None or len(message.data.data) < 4 or bytes(message.data.data[:4]) in forwarding.own_selectors:
            return False
        if caller in forwarding.own_callers or caller.to_bytes(20) in message.program.code:
            return False
        for cell in forwarding.cells:
            self.read(cell)
        return self.trace.state.keys().isdisjoint(forwarding.cells)

    def _undo(self, state: State, marks: tuple[int, int, int, int]) -> None:
        trace = self.trace
        trace.state = dict(state)
        for entries, mark in zip((trace.writes, trace.events, trace.calls, trace.signatures), marks, strict=True):
            del entries[mark:]

    def _pay(self, payer: int, payee: int, wei: int) -> bool:
        if wei:
            if concrete(self.read((payer, ETHER))) < wei:
                return False
            self.trace.state[payer, ETHER] = concrete(self.read((payer, ETHER))) - wei
            self.trace.state[payee, ETHER] = concrete(self.read((payee, ETHER))) + wei
        return True

    def _program(self, address: int) -> Program:
        program = self.machine.world.head.programs[concrete(self.read((address, CODE)))]
        if is_delegation(program):
            return self.machine.world.head.programs[concrete(self.read((int.from_bytes(program.code[3:]), CODE)))]
        return program

    def call_out(
        self, frame: Frame, offset: int, kind: str, gas: int, target: Value, value: Value, data: Buffer, size: Value
    ) -> tuple[Value, Buffer]:
        address, outer, trace = concrete(target) & ADDRESS_MASK, frame.message, self.trace
        if address in PRECOMPILES and not concrete(value):
            return self._precompile(frame, offset, address, data)

        outcall = Outcall(kind, target, value, data, frame.site(offset))
        code = self.read((address, CODE))
        delegated = kind in ("DELEGATECALL", "CALLCODE")
        if frame.watched:
            trace.dependencies.append(outcall)
            if sources_of(target) & (Source.DATA | Source.CALLER) and gas > _STIPEND:
                # Whether the target has code decides as much as any jump does.
                trace.branches.append(Branch(outcall.site, bool(code), frame.extcodesize_(offset, target)))

        first_call = len(trace.calls)
        succeeded: Value
        if kind == "SELFDESTRUCT" or not code:
            succeeded, output = int(delegated or self._pay(outer.address, address, concrete(value))), Buffer()
        elif code == PUPPET_CODE:
            succeeded, output = self._puppet(frame, address, outcall, can_act=kind == "CALL" and gas > _STIPEND)
        else:
            is_static = outer.static or kind == "STATICCALL"
            message = Message(
                address,
                self._program(address),
                self.fixed(outer.address),
                value,
                data,
                size,
                is_static,
                outer.depth + 1,
            )
            if kind == "DELEGATECALL":
                message = message._replace(address=outer.address, caller=outer.caller, value=outer.value)
            elif delegated:
                message = message._replace(address=outer.address)
            returned, output = self._enter(message, payer=None if delegated else outer.address)
            succeeded = int(returned)
            is_supplied = sources_of(target) & (Source.DATA | Source.CALLER)  # a puppet stands for all of those
            if frame.watched and not is_supplied and message.address != outer.address and can_change(message.program):
                succeeded, output = self._foreign(frame, offset, address, data, output if returned else None)
        if frame.watched and concrete(succeeded):
            trace.calls.insert(first_call, outcall)
        return succeeded, output

    def _puppet(self, frame: Frame, address: int, outcall: Outcall, *, can_act: bool) -> tuple[Value, Buffer]:
        asked = bytes(outcall.data.data[:4])
        succeeded = self.input("answers", asked, self.given.get(("answers", asked), 1), Source.ANSWER)
        if not concrete(succeeded):
            return succeeded, Buffer()
        if not self._pay(frame.message.address, address, concrete(outcall.value)):
            return 0, Buffer()
        if can_act and not frame.message.static and self.trace.callback is None:
            self.trace.callback = asked
            for index, nested in enumerate(self.tx.nested, 1):
                self._send(nested._replace(caller=address), self.position + index, frame.message.depth + 1)

        output = Buffer(bytes(32 * ANSWER_WORDS))
        for index in range(ANSWER_WORDS):
            answer = self.given.get(("answer", (asked, index)), int(index == 0))
            output.store(32 * index, self.input("answer", (asked, index), answer, Source.ANSWER))
        return succeeded, output

    def _foreign(
        self, frame: Frame, offset: int, address: int, data: Buffer, real: Buffer | None
    ) -> tuple[Value, Buffer]:
        """The real answer of code that is not ours, as values that the search may force."""
        asked = (address, bytes(data.data[:4]) if address not in PRECOMPILES else b"")
        succeeded = self.opaque("foreign", (*asked, "returns"), int(real is not None), frame, offset)
        output = Buffer(bytes(32 * ANSWER_WORDS * bool(concrete(succeeded))) if real is None else real.data)
        for index in range(min(len(output.data) // 32, 2 * ANSWER_WORDS)):
            answer = int.from_bytes(output.data[32 * index : 32 * index + 32])
            output.store(32 * index, self.opaque("foreign", (*asked, index), answer, frame, offset))
        return succeeded, output

    def _precompile(self, frame: Frame, offset: int, address: int, data: Buffer) -> tuple[Value, Buffer]:
        self.spend(3000 if address == ECRECOVER else 100)
        output = Buffer(bytes(32))
        if address == _IDENTITY:
            return 1, data
        if address in _HASH_PRECOMPILES:
            output.store(0, self.hash(data, 0, len(data.data), _HASH_PRECOMPILES[address], frame, offset))
            return 1, output
        if address == ECRECOVER and sources_of(data.load(64)) & sources_of(data.load(96)) & Source.DATA:
            # The sender chose the signature, so it can be anybody's. It is really made only for a witness.
            which = sum(name == "signer" for name, _ in self.trace.context_read)
            address = self.trace.context_read["signer", which] = self.given.get(("signer", which), self.machine.signer)
            signer = Term(address, "input", (Input(self.position, "signer", which),), Source.SIGNER)
            self.trace.signatures.append(
                Signature(data.load(0), signer, (data.load(32), data.load(64), data.load(96)), frame.entry)
            )
            output.store(0, signer)
            return 1, output if address else Buffer()
        real = self.machine.world.head.precompile(address, bytes(data.data))
        if not any(data.origins):
            return int(real is not None), Buffer(real or b"")
        return self._foreign(frame, offset, address, data, None if real is None else Buffer(real or bytes(32)))

    def create(self, outer: Message, wei: int, code: bytes, salt: int | None) -> int:
        head, creator = self.machine.world.head, outer.address.to_bytes(20)
        nonce = concrete(self.read((outer.address, NONCE)))
        self.trace.state[outer.address, NONCE] = nonce + 1
        if salt is None:
            digits = nonce.to_bytes((nonce.bit_length() + 7) // 8)
            counter = digits if 0 < nonce < 0x80 else bytes([0x80 + len(digits)]) + digits
            address = head.hash(bytes([0xD5 + len(counter), 0x94]) + creator + counter) & ADDRESS_MASK
        else:
            address = head.hash(b"\xff" + creator + salt.to_bytes(32) + head.hash(code).to_bytes(32)) & ADDRESS_MASK
        if self.read((address, CODE)):
            return 0
        self.trace.state[address, NONCE] = 1
        message = Message(address, program_of(code), outer.address, wei, Buffer(), 0, depth=outer.depth + 1)
        succeeded, output = self._enter(message, payer=outer.address)
        if not succeeded:
            return 0
        self.spend(200 * len(output.data))
        self.trace.state[address, CODE] = head.register(bytes(output.data))
        return address
