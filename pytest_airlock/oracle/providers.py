"""Asking the providers, all at once, without letting one that hangs or talks nonsense hold up the rest."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.chain.chain import Chain
from pytest_airlock.chain.fork import Fork
from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.chain.rpc import HttpRpc, Rpc
from pytest_airlock.config.oracle import OracleConfig
from pytest_airlock.errors import AirlockError
from pytest_airlock.judge.verdict import Verdict
from pytest_airlock.oracle import limits
from pytest_airlock.oracle.examination import ForkAt
from pytest_airlock.oracle.multicall import batching_reader
from pytest_airlock.oracle.quorum import Answer
from pytest_airlock.stack.deployment import Deployment
from pytest_airlock.stack.reading import AirlockReader

Question = Callable[[AirlockReader, ForkAt], Verdict]

_RETRIES = 2
_REST_PER_SECOND_WASTED = 3
_LONGEST_REST = 60


class Provider:
    def __init__(self, label: str, source: str | Anvil, deployment: Deployment, config: OracleConfig) -> None:
        """`source` is a URL, or an anvil of this process, which need not be forked to be judged at its head."""
        self.label = label
        self.local = None if isinstance(source, str) else source
        self._url = source if isinstance(source, str) else source.url
        rpc: Rpc = (
            self.local.rpc if self.local else HttpRpc(self._url, timeout=config.request_timeout, retries=_RETRIES)
        )
        share = limits.HTTP_CALLS // max(len(config.providers), 1)
        self.meter = limits.Meter(rpc, http_calls=share) if config.profile == "cre" else None
        self._new_reader = partial(batching_reader, Chain(self.meter or rpc), deployment, config.multicall)
        self.reader = self._new_reader()
        self._rested_at = 0.0
        self.last_failure = ""

    @property
    def is_resting(self) -> bool:
        """A provider that was slow to fail is left out for a while, or it would slow every proposal in a queue."""
        return time.monotonic() < self._rested_at

    def answer(self, question: Question, forks: ExitStack) -> Verdict:
        def fork_at(block: int) -> Chain:
            if self.local and self.local.block_number == block:
                return self.local
            return forks.enter_context(Anvil(fork=Fork(self._url, self.reader.deployment.chain_id, block)))

        with forks:
            return question(self.reader, fork_at)

    def note_failure(self, reason: str, seconds: float) -> None:
        self.last_failure = reason
        self._rested_at = time.monotonic() + min(seconds * _REST_PER_SECOND_WASTED, _LONGEST_REST)
        self.reader = self._new_reader()  # what the old one has cached may be wrong


def ask(providers: Sequence[Provider], question: Question, timeout: float) -> Mapping[str, Answer]:
    if len(providers) == 1 and providers[0].local:
        # Nothing here can lie or hang, so an error is the caller's to see.
        return {providers[0].label: providers[0].answer(question, ExitStack())}

    attempts = [_Attempt(provider, question) for provider in providers]
    deadline = time.monotonic() + timeout
    try:
        for attempt in attempts:
            attempt.start()
        for attempt in attempts:
            attempt.join(max(deadline - time.monotonic(), 0))
        return {attempt.provider.label: attempt.conclude(timeout) for attempt in attempts}
    finally:
        for attempt in attempts:
            attempt.forks.close()


class _Attempt(threading.Thread):
    """A daemon, so that one which never ends can be left behind. Closing its fork ends most."""

    def __init__(self, provider: Provider, question: Question) -> None:
        super().__init__(daemon=True)
        self.provider, self._question = provider, question
        self.forks = ExitStack()
        self._outcome: tuple[Answer, float] | None = None

    def run(self) -> None:
        began = time.monotonic()
        answer: Answer
        try:
            answer = self.provider.answer(self._question, self.forks)
        except Exception as error:
            # A lying provider can provoke any error at all.
            answer = explain(error)
        self._outcome = answer, time.monotonic() - began

    def conclude(self, timeout: float) -> Answer:
        answer, seconds = self._outcome or (f"no verdict within {timeout:g} s", timeout)
        if isinstance(answer, str):
            self.provider.note_failure(answer, seconds)
        return answer


def explain(error: Exception) -> str:
    """One line that is safe to print, whatever a provider put into the error."""
    text = mask_urls(str(error) if isinstance(error, AirlockError) else f"unusable reply ({error!r})")[:400]
    return "".join(character if character.isprintable() else " " for character in text)
