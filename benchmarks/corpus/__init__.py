"""Labelled token upgrades, and the harness that builds, stages and scores them. Case files import from here."""

from benchmarks.corpus.accounts import MALLORY, TREASURY, VICTIM
from benchmarks.corpus.cases import harmful, honest
from benchmarks.corpus.code import RUNS_200, RUNS_MANY, UNOPTIMISED, VIA_IR, Build, Code
from benchmarks.corpus.codebases import FIXED, OWNABLE, ROLES, SEQUENTIAL, SOLADY, VYPER, Wizard
from benchmarks.corpus.scene import DAY, IMPLEMENTATION_SLOT, MAX, UNIT, YEAR, Scene, strays
from pytest_airlock.chain.abi import calldata, encode
from pytest_airlock.chain.primitives import ZERO_ADDRESS, keccak, selector, word

__all__ = [
    "DAY",
    "FIXED",
    "IMPLEMENTATION_SLOT",
    "MALLORY",
    "MAX",
    "OWNABLE",
    "ROLES",
    "RUNS_200",
    "RUNS_MANY",
    "SEQUENTIAL",
    "SOLADY",
    "TREASURY",
    "UNIT",
    "UNOPTIMISED",
    "VIA_IR",
    "VICTIM",
    "VYPER",
    "YEAR",
    "ZERO_ADDRESS",
    "Build",
    "Code",
    "Scene",
    "Wizard",
    "calldata",
    "encode",
    "harmful",
    "honest",
    "keccak",
    "selector",
    "strays",
    "word",
]
