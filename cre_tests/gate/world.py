"""Proxies of every kind, with every kind of upgrader, built from their makers' own code."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pytest_airlock.chain.abi import calldata
from pytest_airlock.chain.contract import Contract, deploy
from pytest_airlock.chain.primitives import ZERO_ADDRESS, to_address
from pytest_airlock.toolchain.artifacts import Artifact
from pytest_airlock.toolchain.project import Project

CHECKOUT = Path(__file__).parents[2]
KEEPER = to_address("0x" + "c1" * 20)
HOLDER = to_address("0x" + "d2" * 20)

OZ5 = "openzeppelin-contracts/build/contracts"
OZ4 = "openzeppelin-contracts-4.9/build/contracts"
ZOS = "zos/build/contracts"
SAFE = "safe/build/artifacts/contracts"


@dataclass(frozen=True)
class Case:
    proxy: str
    upgrader: str
    candidate: str
    """A second copy of the implementation."""


@cache
def project():
    root = Path(__file__).parent / "project"
    with suppress(FileExistsError):
        (root / "lib").symlink_to("../../../lib")
    return Project(root)


@cache
def artifact(name):
    return Artifact.read(CHECKOUT / f"lib/{name}.json") if "/" in name else project().artifact(name)


def new(chain, name, *arguments):
    return deploy(chain, artifact(name), *arguments).address


def token(chain, address):
    return Contract(chain, address, artifact("Plain").abi)


def initialize(authority=KEEPER):
    return calldata("initialize(address,address)", authority, HOLDER)


def safe(chain):
    address = new(chain, f"{SAFE}/proxies/SafeProxy.sol/SafeProxy", new(chain, f"{SAFE}/Safe.sol/Safe"))
    signature = "setup(address[],uint256,address,bytes,address,address,uint256,address)"
    nobody = ZERO_ADDRESS
    chain.send(address, calldata(signature, [KEEPER, HOLDER], 2, nobody, b"", nobody, nobody, 0, nobody))
    return address


def timelock(chain):
    return new(chain, f"{OZ5}/TimelockController", 86_400, [KEEPER], [KEEPER], ZERO_ADDRESS)


def transparent(chain, owner=KEEPER, name="Plain", *, library=OZ5, admin=None):
    proxy = new(chain, f"{library}/TransparentUpgradeableProxy", new(chain, name), admin or owner, initialize())
    return Case(proxy, owner, new(chain, name))


def proxy_admin(chain, library):
    admin = new(chain, f"{library}/ProxyAdmin")
    chain.send(admin, calldata("transferOwnership(address)", KEEPER))
    return admin


def uups(chain, name, authority=KEEPER, *, upgrader=None):
    proxy = new(chain, f"{OZ5}/ERC1967Proxy", new(chain, name), initialize(authority))
    return Case(proxy, upgrader or authority, new(chain, name))


def beacon(chain, name):
    arguments = (new(chain, "Plain"), KEEPER)
    address = new(chain, name, *(arguments if "/" in name else arguments[::-1]))
    return Case(new(chain, f"{OZ5}/BeaconProxy", address, initialize()), KEEPER, new(chain, "Plain"))


def zeppelinos(chain, admin):
    """The package's proxy uses the slots from before ERC-1967."""
    proxy = new(chain, f"{ZOS}/AdminUpgradeabilityProxy", new(chain, "Plain"), admin, initialize())
    return Case(proxy, KEEPER, new(chain, "Plain"))


def solady_factory(chain):
    deployment = calldata("deployAndCall(address,address,bytes)", new(chain, "Plain"), KEEPER, initialize())
    receipt = chain.send(new(chain, "SoladyFactory"), deployment)
    return Case(receipt.logs[0].address, KEEPER, new(chain, "Plain"))


CASES = {
    "transparent 5, account": transparent,
    "transparent 5, Safe": lambda chain: transparent(chain, safe(chain)),
    "transparent 5, timelock": lambda chain: transparent(chain, timelock(chain)),
    "transparent 4, ProxyAdmin": lambda chain: transparent(chain, library=OZ4, admin=proxy_admin(chain, OZ4)),
    "transparent 4, bare account": lambda chain: transparent(chain, library=OZ4),
    "transparent 4, bare Safe": lambda chain: transparent(chain, safe(chain), library=OZ4),
    "transparent, Solady factory": solady_factory,
    "UUPS 4, owner": lambda chain: uups(chain, "Uups4"),
    "UUPS 4, timelock": lambda chain: uups(chain, "Uups4", timelock(chain)),
    "UUPS 5, private slot": lambda chain: uups(chain, "PrivateUups"),
    "UUPS 5, vetted implementations": lambda chain: uups(chain, "VettingUups"),
    "UUPS 5, role": lambda chain: uups(chain, "RoleUups"),
    "UUPS 5, role held by a Safe": lambda chain: uups(chain, "EnumerableUups", safe(chain)),
    "UUPS 5, AccessManager": lambda chain: uups(
        chain, "ManagedUups", new(chain, f"{OZ5}/AccessManager", KEEPER), upgrader=KEEPER
    ),
    "UUPS, Solady": lambda chain: uups(chain, "SoladyToken"),
    "beacon, OpenZeppelin": lambda chain: beacon(chain, f"{OZ5}/UpgradeableBeacon"),
    "beacon, Solady": lambda chain: beacon(chain, "SoladyBeacon"),
    "beacon, unusual slot": lambda chain: beacon(chain, "OddBeacon"),
    "ZeppelinOS, account": lambda chain: zeppelinos(chain, KEEPER),
    "ZeppelinOS, ProxyAdmin": lambda chain: zeppelinos(chain, proxy_admin(chain, ZOS)),
}
