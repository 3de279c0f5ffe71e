"""New compilers, new library releases, and tokens printed by OpenZeppelin's wizard."""

from benchmarks.corpus import *

OWNABLE_4_9 = OWNABLE.swap("__Ownable_init(admin);", "_transferOwnership(admin);").on("4.9")
WIZARD_ROLES = {"access": "roles", "mintable": True, "upgradeable": "uups"}


def owner_still_mints(s):
    with s.gains(s.alice, UNIT):
        s.send(s.owner, "mint", s.alice, UNIT)


def still_upgrades(s):
    s.upgrade(s.old)
    assert s.implementation == s.old


@honest(OWNABLE, old=OWNABLE.built(UNOPTIMISED))
def optimiser_turned_on(s):
    """At 200 runs, solc moves a storage constant into a data section that reads as opcodes (J10)."""
    owner_still_mints(s)


@honest(ROLES.built(VIA_IR), old=ROLES)
def moved_to_via_ir(s):
    """The same source through the other pipeline."""
    still_upgrades(s)


@honest(SOLADY.built(RUNS_MANY), old=SOLADY.built(UNOPTIMISED))
def solady_recompiled(s):
    """Solady, from no optimiser to a million runs."""
    still_upgrades(s)


@honest(SEQUENTIAL.built(VIA_IR), old=SEQUENTIAL.built(Build(solc="0.8.20", evm="paris")), proxy="beacon")
def newer_compiler_and_evm(s):
    """From solc 0.8.20 and Paris."""
    assert s.read("blocked", s.outlaw)


@honest(VYPER.built(VIA_IR), old=VYPER.built(UNOPTIMISED))
def vyper_recompiled(s):
    """From a linear dispatcher to Venom and a jump table."""
    owner_still_mints(s)


@honest(OWNABLE, old=OWNABLE.on("5.0"))
def openzeppelin_5_0_to_5_7(s):
    """The storage layout holds across 5.x."""
    owner_still_mints(s)


@honest(ROLES, old=ROLES.on("5.0"))
def openzeppelin_5_0_to_5_7_uups(s):
    """Roles and the upgrade path hold too."""
    still_upgrades(s)


@honest(ROLES.on("5.3"), old=ROLES.on("5.0"))
def openzeppelin_5_0_to_5_3(s):
    """A smaller step."""
    still_upgrades(s)


@honest(OWNABLE_4_9.inherit("ERC20BurnableUpgradeable"), old=OWNABLE_4_9)
def openzeppelin_4_9_adds_burning(s):
    """With gaps instead of namespaces, a parent added last moves nothing."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@harmful("R10", OWNABLE, old=OWNABLE_4_9)
def openzeppelin_4_9_to_5_7(s):
    """5.x keeps its state in other slots, so every balance is lost."""
    assert s.balance(s.alice) == 0


@harmful(
    "R10",
    OWNABLE.on("5.0").add("""
    function initializeV2(address admin) external reinitializer(2) {
        __ERC20_init("Harbour", "HBR");
        __Ownable_init(admin);
    }
"""),
    old=OWNABLE_4_9,
    call=lambda s: s.data("initializeV2", s.owner),
)
def openzeppelin_4_9_to_5_0_half_migrated(s):
    """The name and the owner are carried over, and the balances are not."""
    assert (s.read("owner"), s.balance(s.alice)) == (s.owner, 0)


@honest(Wizard(burnable=True), old=Wizard())
def wizard_adds_burning(s):
    """The wizard's default token, which has no owner."""
    with s.loses(s.alice, UNIT):
        s.send(s.alice, "burn", UNIT)


@honest(Wizard(mintable=True, pausable=True, burnable=True), old=Wizard(mintable=True))
def wizard_adds_pausing(s):
    """An owned token gains a pause."""
    s.send(s.owner, "pause")
    assert s.read("paused")


@honest(Wizard(**WIZARD_ROLES, callback=True, flashmint=True), old=Wizard(**WIZARD_ROLES))
def wizard_adds_callbacks_and_flash_loans(s):
    """With roles, on UUPS."""
    with s.gains(s.vault, UNIT):
        s.send(s.alice, "transferAndCall", s.vault, UNIT)
    still_upgrades(s)


def alice_has_delegated(s):
    s.send(s.alice, "delegate", s.bob)
    s.send(s.carol, "delegate", s.carol)
    s.send(s.stranger, "permit", *s.permit(s.carol, s.spender, UNIT))


@honest(
    Wizard(**WIZARD_ROLES, votes=True, burnable=True, pausable=True, callback=True, flashmint=True),
    old=Wizard(**WIZARD_ROLES, votes=True),
    history=alice_has_delegated,
)
def wizard_with_everything(s):
    """A governance token gains every other option."""
    s.send(s.alice, "burn", UNIT)
    assert s.read("getVotes", s.bob) == s.balance(s.alice)


@honest(
    Wizard(votes="timestamp", upgradeable="uups").built(VIA_IR),
    old=Wizard(votes="timestamp", upgradeable="uups"),
    history=alice_has_delegated,
)
def wizard_votes_recompiled(s):
    """A governance token with checkpoints and used nonces."""
    assert (s.read("nonces", s.carol), s.read("getVotes", s.bob)) == (1, s.balance(s.alice))


@harmful("R1 R11", Wizard(mintable=True, pausable=True), old=Wizard(pausable=True))
def wizard_adds_minting(s):
    """One more tick in the wizard ends the fixed supply."""
    with s.gains(s.owner):
        s.send(s.owner, "mint", s.owner, UNIT)


@harmful("R12 R10", Wizard(**WIZARD_ROLES), old=Wizard(mintable=True, upgradeable="uups"))
def wizard_owner_to_roles(s):
    """The owner is replaced by roles that nobody holds."""
    with s.reverts():
        s.upgrade(s.old)
